import { OrchestratorError } from '@orchestrator/proto';

/** The model is at fault and not its server, so a stronger one may be asked. */
export function lapse(what: string): OrchestratorError {
  return new OrchestratorError('backend_failed', `The model ${what}.`, 'Try a stronger one.').with({ cause: 'lapse' });
}

const repeatedLength = 4000;
const longestRefrain = 800;

/** Whether a text ends in one passage, over and over. */
export function repeatsItself(text: string): boolean {
  if (text.length < repeatedLength) return false;
  const tail = text.slice(-repeatedLength);
  const period = tail.indexOf(tail.slice(0, repeatedLength - longestRefrain), 1);
  return period > 0 && tail.startsWith(tail.slice(period));
}
