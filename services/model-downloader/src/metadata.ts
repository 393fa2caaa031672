// What the `fit` command needs, without loading Nest.
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { ModelMetadata, Shares } from '@orchestrator/proto';
import { Hub } from './hub/hub.ts';
import { describeRemote } from './models/describe-remote.ts';
import { readName } from './models/names.ts';
import { isGguf } from './store/group-models.ts';
import { readLocalConfig, readLocalFolder, readLocalGguf } from './store/local-metadata.ts';

const hubDeadlineMs = 120_000;

/** `target` is a GGUF file, a config.json or its folder, a catalog id or a Hub id. A path that exists comes first. */
export async function readMetadata(target: string, hub: Shares['model-downloader']): Promise<ModelMetadata> {
  const path = resolve(target);
  const stats = await stat(path).catch(() => undefined);
  if (stats?.isDirectory()) return readLocalFolder(path);
  if (isGguf(target)) return readLocalGguf(path);
  if (stats || /^[./\\]|\.json$/.test(target)) return readLocalConfig(path);
  const wanted = readName({ modelId: target });
  return (await describeRemote(new Hub(hub, AbortSignal.timeout(hubDeadlineMs)), '', wanted)).metadata;
}
