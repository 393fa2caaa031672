import { errorCode } from '@orchestrator/common/disk';
import { OrchestratorError } from '@orchestrator/proto';

/** Words an error of the file system or of SQLite. Any other comes back as it is. */
export function explained(error: unknown, outcome: string): unknown {
  if (error instanceof OrchestratorError || !errorCode(error)) return error;
  return new OrchestratorError(
    'conflict',
    `${outcome}: ${(error as Error).message}.`,
    'Check the path, that your user may use it, and that the disk has room. Then try again.',
  );
}
