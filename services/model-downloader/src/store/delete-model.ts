import { lstat, readdir, realpath, rm } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { type Model, OrchestratorError } from '@orchestrator/proto';
import { isGguf, withoutPartSuffix } from './group-models.ts';
import { isBelow, pruneEmpty, stagingPrefix } from './paths.ts';

/** A link is removed itself, and never what it points to. */
export async function deleteModel(modelsDir: string, path: string, stored: Model[]): Promise<void> {
  const dest = resolve(modelsDir, path);
  const refusal = (reason: string): OrchestratorError =>
    new OrchestratorError('forbidden', `${dest} ${reason}, so it is not deleted.`, 'Delete its files by hand.');
  if (!isBelow(modelsDir, dest)) throw refusal('is not inside the model store');
  const stats = await lstat(dest).catch(() => undefined);
  if (!stats) return;
  const parent = dirname(dest);
  if ((await realpath(parent)) !== join(await realpath(modelsDir), relative(modelsDir, parent)))
    throw refusal('lies behind a link');
  if (!stored.some((model) => model.dest === dest)) throw refusal('is not a stored model');

  const others = stored.filter((model) => model.dest !== dest && (model.downloaded || model.format === 'gguf'));
  const doomed = stats.isDirectory() ? await ownEntries(dest, others) : await partsBeside(dest);
  for (const entry of doomed) await rm(entry, { recursive: true, force: true });
  await pruneEmpty(modelsDir, stats.isDirectory() ? dest : parent);
}

/** `dest` comes last, so that a delete which is cut off can be repeated. */
async function partsBeside(dest: string): Promise<string[]> {
  const siblings = (await readdir(dirname(dest))).map((name) => join(dirname(dest), name));
  return [...siblings.filter((path) => path !== dest && withoutPartSuffix(path) === withoutPartSuffix(dest)), dest];
}

/** A folder of safetensors may also hold other models, and downloads under way. */
async function ownEntries(folder: string, others: Model[]): Promise<string[]> {
  return (await readdir(folder))
    .map((name) => join(folder, name))
    .filter((path) => !isGguf(path) && !basename(path).startsWith(stagingPrefix))
    .filter((path) => !others.some(({ dest }) => dest === path || isBelow(path, dest)));
}
