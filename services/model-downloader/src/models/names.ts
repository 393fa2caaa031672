import { type Model, OrchestratorError, type WeightsFormat } from '@orchestrator/proto';
import { catalog, type CatalogEntry, sameName } from '../catalog/catalog.ts';
import { chooseVariant } from '../store/quantization.ts';

export interface Named {
  modelId: string;
  format?: WeightsFormat | undefined;
}

/** Where a name says to look. */
export interface Wanted {
  repo: string;
  format: WeightsFormat | undefined;
  /** What follows the colon. */
  tag: string | undefined;
  entry: CatalogEntry | undefined;
}

/** The Hub's own rule. It forbids `--`, which lets a folder's name stand for a repository. */
export function isRepoName(name: string): boolean {
  return /^\w[\w.-]{0,95}\/\w[\w.-]{0,95}$/.test(name) && !/--|\.\./.test(name);
}

export function readName({ modelId, format: asked }: Named): Wanted {
  const [, name = '', tag] = /^([^:]*)(?::(.+))?$/.exec(modelId.trim()) ?? [];
  const entry = catalog.find(({ id, hfRepo }) => sameName(id, name) || sameName(hfRepo, name));
  if (!entry && !isRepoName(name))
    throw new OrchestratorError(
      'not_found',
      `No stored or catalog model is called "${modelId}".`,
      'Use an id from list_local_models, or org/name from Hugging Face.',
    );
  if (tag && asked === 'safetensors')
    throw new OrchestratorError(
      'invalid_input',
      `${modelId} names a GGUF, where safetensors are needed.`,
      `Leave out ":${tag}", or use an engine that runs GGUF.`,
    );
  const format = tag ? 'gguf' : asked;
  return { repo: (format === 'gguf' ? entry?.ggufRepo : undefined) ?? entry?.hfRepo ?? name, format, tag, entry };
}

/** The whole stored model that a name stands for. A stored id also finds one that is not whole. */
export function findStored(stored: Model[], named: Named): Model | undefined {
  const byId = stored.find(({ id }) => id === named.modelId);
  if (byId) return byId;
  const { repo, format, tag, entry } = readName(named);
  const whole = (of: WeightsFormat, repos: (string | undefined)[]): Model[] =>
    stored.filter(
      (model) =>
        model.downloaded &&
        model.format === of &&
        of === (format ?? of) &&
        repos.some((each) => sameName(model.hfRepo, each)),
    );
  return whole('safetensors', [repo])[0] ?? chooseVariant(whole('gguf', [repo, entry?.ggufRepo]), tag);
}
