import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type ActionOf, OrchestratorError } from '@orchestrator/proto';
import { sourceOf } from '../releases/releases.ts';
import { roomFactor, unpack } from '../releases/unpack.ts';
import { checkRoom } from '../transfer/disk.ts';
import { fetchFile, type Transfer } from '../transfer/fetch-file.ts';
import { downloading } from '../transfer/progress.ts';

/** `dest` is Late's installer, or our own archive unpacked. It appears by one rename, once it is verified. */
export async function fetchUpdate(
  action: ActionOf<'fetch_update'>,
  staging: string,
  dest: string,
  transfer: Transfer,
): Promise<void> {
  const { app, name, bytes, sha256 } = action;
  const staged = join(staging, sha256);
  await checkRoom(staging, app === 'late' ? bytes : roomFactor * bytes);
  await mkdir(staging, { recursive: true });
  transfer.progress.message = downloading;
  await fetchFile(sourceOf(action), staged, transfer);
  const result = app === 'late' ? staged : await unpackCopy(staged, name, transfer);
  await rm(dest, { recursive: true, force: true });
  await mkdir(dirname(dest), { recursive: true });
  await rename(result, dest);
}

async function unpackCopy(archive: string, name: string, { signal, progress }: Transfer): Promise<string> {
  const unpacked = join(dirname(archive), 'unpacked');
  progress.message = 'Unpacking';
  await rm(unpacked, { recursive: true, force: true });
  await mkdir(unpacked);
  await unpack(archive, name, unpacked, signal);
  const copy = join(unpacked, name.replace(/\.(tar\.gz|zip)$/, ''));
  if (existsSync(join(copy, 'dist', 'cli.js'))) return copy;
  throw new OrchestratorError(
    'backend_failed',
    `${name} does not hold the program in a folder of its own name.`,
    'Cancel the download, and wait for the next release.',
  );
}
