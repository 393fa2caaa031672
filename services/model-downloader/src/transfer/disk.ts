import { stat, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { errorCode, isDiskFull } from '@orchestrator/common/disk';
import { MiB, OrchestratorError, sizeInWords } from '@orchestrator/proto';

/** The databases usually share the disk, and must still be able to write. */
const spareBytes = 64 * MiB;
export const makeRoom = 'Free some space, or move the store with AGENT_ORCHESTRATOR_MODELS_DIR, then try again.';

/** `path`, or the nearest of its parents that exists. */
export async function nearestExisting(path: string): Promise<string> {
  const exists = await stat(path).catch(() => undefined);
  return exists || dirname(path) === path ? path : nearestExisting(dirname(path));
}

export async function freeBytes(folder: string): Promise<number> {
  const { bavail, bsize } = await statfs(await nearestExisting(folder));
  return bavail * bsize;
}

export async function checkRoom(folder: string, bytes: number, what = 'The download'): Promise<void> {
  const free = await freeBytes(folder);
  if (bytes <= 0 || bytes + spareBytes <= free) return;
  throw new OrchestratorError(
    'too_large',
    `${what} needs ${sizeInWords((bytes + spareBytes) / MiB)} of disk, and ${folder} has ${sizeInWords(free / MiB)} free.`,
    makeRoom,
  );
}

/** Any error that is not the file system's comes back as it is. */
export function explainDiskError(error: unknown, path: string): unknown {
  if (!(error instanceof Error && 'syscall' in error)) return error;
  const code = String(errorCode(error));
  if (isDiskFull(error)) return new OrchestratorError('too_large', `The disk of ${path} is full.`, makeRoom);
  return new OrchestratorError(
    'conflict',
    `${path} cannot be written (${code}).`,
    'Check that your user may write there and that no program holds its files, then try again.',
  );
}
