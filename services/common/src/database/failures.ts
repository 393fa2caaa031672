import { OrchestratorError } from '@orchestrator/proto';
import { cannotStore } from '../files.ts';

/** As the driver adapter throws it, or as Prisma's client wraps that. */
interface SqliteFailure {
  cause?: { originalCode?: string; originalMessage?: string };
  meta?: { driverAdapterError?: SqliteFailure };
}

export function damaged(file: string, why: string): OrchestratorError {
  return new OrchestratorError(
    'internal',
    `The database ${file} cannot be opened: ${why}.`,
    'Restore it from a backup, or move it away to start with an empty one.',
  );
}

/** Names the failures that the user can mend. Any other is given back as it is. */
export function explainStorageFailure(file: string, error: unknown): unknown {
  const failure = error as SqliteFailure | undefined;
  const { originalCode: code = '', originalMessage: message = '' } =
    (failure?.meta?.driverAdapterError ?? failure)?.cause ?? {};
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return damaged(file, message);
  if (/^SQLITE_(FULL|IOERR)/.test(code))
    return cannotStore(`The disk that holds ${file} is ${code === 'SQLITE_FULL' ? 'full' : 'full or failing'}.`);
  if (code.startsWith('SQLITE_BUSY'))
    return cannotStore(`Another process keeps ${file} locked.`, 'Try again in a moment.');
  return error;
}
