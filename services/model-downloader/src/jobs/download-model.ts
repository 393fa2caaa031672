import { hash } from 'node:crypto';
import { constants, copyFile, glob, link, mkdir, rename, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type ActionOf, OrchestratorError } from '@orchestrator/proto';
import pLimit from 'p-limit';
import { findCached } from '../hub/hub-cache.ts';
import { type Commit, Hub, type HubFile, type HubSettings } from '../hub/hub.ts';
import { configName } from '../store/config-json.ts';
import { totalBytes } from '../store/group-models.ts';
import { stagingPrefix } from '../store/paths.ts';
import { measure } from '../store/scan-store.ts';
import { fileMatches } from '../transfer/checksum.ts';
import { checkRoom, nearestExisting } from '../transfer/disk.ts';
import { fetchFile, type Source, type Transfer } from '../transfer/fetch-file.ts';
import { PartialFile } from '../transfer/partial-file.ts';
import { downloading } from '../transfer/progress.ts';
import { allOrNone, withRetries } from '../transfer/tasks.ts';

const filesAtOnce = 8;

/** By content, so that bytes of another revision are never carried on from. */
const stagedName = ({ path, digest }: HubFile): string => hash('sha256', `${digest} ${path}`);

/** No file gets its name until all are checked. Returns all the files that the repository has. */
export async function downloadModel(
  action: ActionOf<'download'>,
  settings: HubSettings,
  staging: string,
  transfer: Transfer,
): Promise<HubFile[]> {
  const { signal, progress } = transfer;
  const commit = { repo: action.hfRepo, revision: action.revision };
  const hub = new Hub(settings, signal);
  progress.message = 'Asking the Hub for the files';
  const listed = await withRetries(signal, () => hub.files(commit));
  const files = approvedAmong(listed, action);
  await checkRoom(action.dest, await bytesToFetch(settings, commit, files, action.dest));
  await mkdir(staging, { recursive: true });
  const staged = (file: HubFile): string => join(staging, stagedName(file));
  for (const file of files) progress.has(file.path, await PartialFile.bytesAt(staged(file)));

  const arrived: HubFile[] = [];
  async function obtain(file: HubFile, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (!(await fileMatches(join(action.dest, file.path), file, signal))) {
      const cached = await findCached(settings, commit, file);
      if (cached) progress.message = 'Taking files from the Hugging Face cache';
      if (!cached || !(await adopt(cached.path, staged(file), file, signal))) {
        progress.message = downloading;
        const open: Source['open'] = (range, signal) => hub.open(commit, file.path, range, signal);
        await fetchFile({ ...file, name: file.path, open }, staged(file), { ...transfer, signal });
      }
      arrived.push(file);
    }
    progress.has(file.path, file.bytes);
  }
  const limit = pLimit(filesAtOnce);
  await allOrNone(files, signal, (file, signal) => limit(obtain, file, signal));

  // The store takes a folder for whole once it has its config.json.
  for (const file of arrived.sort((a, b) => Number(a.path === configName) - Number(b.path === configName))) {
    const path = join(action.dest, file.path);
    await mkdir(dirname(path), { recursive: true });
    await rename(staged(file), path);
  }
  return listed;
}

/** The disk that `files` still need, after what is in `folder` already or can be linked from the cache. */
export async function bytesToFetch(
  settings: HubSettings,
  commit: Commit,
  files: HubFile[],
  folder: string,
): Promise<number> {
  const { dev } = await stat(await nearestExisting(folder));
  const stagings = await Array.fromAsync(glob(`${stagingPrefix}*`, { cwd: folder }));
  const needs = files.map(async (file) => {
    const [present] = await measure(folder, [file.path]);
    if (present?.bytes === file.bytes || (await findCached(settings, commit, file))?.device === dev)
      return { bytes: 0 };
    const begun = await Promise.all(stagings.map((name) => PartialFile.bytesAt(join(folder, name, stagedName(file)))));
    return { bytes: file.bytes - Math.max(0, ...begun) };
  });
  return totalBytes(await Promise.all(needs));
}

function approvedAmong(listed: HubFile[], { files, bytes, hfRepo }: ActionOf<'download'>): HubFile[] {
  const approved = listed.filter(({ path }) => files.includes(path));
  if (approved.length === files.length && totalBytes(approved) === bytes) return approved;
  throw new OrchestratorError(
    'conflict',
    `The files of ${hfRepo} are not those that were approved.`,
    'Ask for the download again.',
  );
}

/** False if the cache's file turns out damaged or unreadable, and has to be fetched after all. */
async function adopt(cached: string, staged: string, file: HubFile, signal: AbortSignal): Promise<boolean> {
  if (!(await fileMatches(cached, file, signal))) return false;
  await PartialFile.discard(staged);
  await link(cached, staged).catch(() => copyFile(cached, staged, constants.COPYFILE_FICLONE));
  return true;
}
