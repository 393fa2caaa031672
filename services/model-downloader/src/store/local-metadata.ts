import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { MiB, type ModelMetadata, OrchestratorError } from '@orchestrator/proto';
import { weightsAmong } from '../hub/needed-files.ts';
import { configName, parseConfig } from './config-json.ts';
import { readGguf } from './gguf-metadata.ts';
import { groupWeights, partPaths, totalBytes } from './group-models.ts';
import { scanFolder } from './scan-store.ts';

const largestConfigBytes = 16 * MiB;

export interface LocalPart {
  uri: string;
  bytes: number;
  modifiedAt: number;
}

export function ggufParts(path: string): Promise<LocalPart[]> {
  return Promise.all(partPaths(path).map(findFile));
}

export async function readLocalGguf(path: string): Promise<ModelMetadata> {
  return readGguf(path, await ggufParts(path));
}

/** The weights beside a config.json give their size, if all of them are there. */
export async function readLocalConfig(path: string): Promise<ModelMetadata> {
  if ((await findFile(path)).bytes > largestConfigBytes)
    throw new OrchestratorError(
      'invalid_input',
      `${path} is neither a GGUF nor a config.json.`,
      'Name a .gguf file, a config.json or its folder.',
    );
  const config = parseConfig(await readFile(path, 'utf8'), path);
  const beside = basename(path) === configName ? await scanFolder(dirname(path)) : [];
  const [weights] = groupWeights(weightsAmong(beside));
  return { source: 'config', config, weightsBytes: weights?.whole ? totalBytes(weights.parts) : undefined };
}

export function readLocalFolder(folder: string): Promise<ModelMetadata> {
  return readLocalConfig(join(folder, configName));
}

async function findFile(path: string): Promise<LocalPart> {
  const stats = await stat(path).catch(() => undefined);
  if (stats?.isFile()) return { uri: path, bytes: stats.size, modifiedAt: stats.mtimeMs };
  throw new OrchestratorError('not_found', `There is no file ${path}.`, 'Check the path, or download the model again.');
}
