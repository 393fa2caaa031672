import { realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expandHome } from '@orchestrator/common/disk';
import { isDigest } from '../transfer/checksum.ts';
import type { Commit, HubFile, HubSettings } from './hub.ts';

export interface CachedFile {
  path: string;
  /** A hard link can be made only on the same device. */
  device: number;
}

/** A file of the right size in the cache of Hugging Face's own clients. Its content is not checked here. */
export async function findCached(
  { hubCacheDir }: HubSettings,
  { repo, revision }: Commit,
  file: HubFile,
): Promise<CachedFile | undefined> {
  const usual = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'huggingface', 'hub');
  const folder = join(expandHome(hubCacheDir ?? '') || usual, `models--${repo.replace('/', '--')}`);
  // Where links cannot be made, as on Windows, a snapshot holds the file itself and there is no blob.
  const blob = isDigest(file.digest) ? [join(folder, 'blobs', file.digest)] : [];
  for (const candidate of [...blob, join(folder, 'snapshots', revision, file.path)]) {
    const stats = await stat(candidate).catch(() => undefined);
    if (stats?.isFile() && stats.size === file.bytes) return { path: await realpath(candidate), device: stats.dev };
  }
  return undefined;
}
