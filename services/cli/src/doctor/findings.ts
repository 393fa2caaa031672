import { errorCode } from '@orchestrator/common/disk';
import { OrchestratorError } from '@orchestrator/proto';

/** A `problem` keeps something that is set up from working. With a `warning` it works, in part or at a risk. */
export type Finding =
  | { level: 'ok'; message: string; nextStep?: undefined }
  | { level: 'warning' | 'problem'; message: string; nextStep: string };

export const ok = (message: string): Finding => ({ level: 'ok', message });
export const warning = (message: string, nextStep: string): Finding => ({ level: 'warning', message, nextStep });
export const problem = (message: string, nextStep: string): Finding => ({ level: 'problem', message, nextStep });

/** For a reason that the product gives as one text, in which what follows the first sentence says what to do. */
export function fromReason(as: typeof problem, reason: string, otherwise: string): Finding {
  const [, message = reason, nextStep = otherwise] = /^(.*?\.) (\p{Lu}.*)$/su.exec(reason) ?? [];
  return as(message, nextStep);
}

/** An unexpected error's own text may quote a file that holds a secret. */
export function fromError(error: unknown): Finding {
  if (error instanceof OrchestratorError) return problem(error.message, error.problem.nextStep);
  const { name, path } = error as NodeJS.ErrnoException;
  return problem(
    `This could not be checked (${errorCode(error) ?? name}${path ? `, ${path}` : ''}).`,
    'Mend the other problems, and check that your user may read the state folder.',
  );
}
