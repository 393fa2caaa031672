import { createReadStream, createWriteStream, openAsBlob } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Writable } from 'node:stream';
import { isDiskFull } from '@orchestrator/common/disk';
import { OrchestratorError } from '@orchestrator/proto';
import { isBelow } from '../store/paths.ts';

/** The archive, and about three times as much once it is unpacked. */
export const roomFactor = 4;

/** Fails on an entry or a link that leads out of `folder`. `name` tells a zip from a tar, whose compression shows. */
export async function unpack(archive: string, name: string, folder: string, signal: AbortSignal): Promise<void> {
  try {
    await (name.endsWith('.zip') ? unzip : untar)(archive, folder, signal);
  } catch (error) {
    if (isDiskFull(error)) throw error;
    throw new OrchestratorError(
      'backend_failed',
      `${name} cannot be unpacked (${(error as Error).message}).`,
      'Install it by hand, or wait for its next release.',
    );
  }
}

async function untar(archive: string, folder: string, signal: AbortSignal): Promise<void> {
  const { extract } = await import('tar');
  await extract({ input: createReadStream(archive, { signal }), cwd: folder, strict: true, preserveOwner: false });
}

/** Makes no links, so no entry can be written through one. */
async function unzip(archive: string, folder: string, signal: AbortSignal): Promise<void> {
  const { BlobReader, ZipReader } = await import('@zip.js/zip.js');
  const zip = new ZipReader(new BlobReader(await openAsBlob(archive)), { useWebWorkers: false, signal });
  for (const entry of await zip.getEntries()) {
    if (entry.directory) continue;
    const path = join(folder, entry.filename);
    if (!isBelow(folder, path)) throw new Error(`${entry.filename} leads out of its folder`);
    await mkdir(dirname(path), { recursive: true });
    await entry.getData(Writable.toWeb(createWriteStream(path, { mode: entry.executable ? 0o755 : 0o644 })));
  }
}
