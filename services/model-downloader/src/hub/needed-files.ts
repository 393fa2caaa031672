import type { Config } from '../store/config-json.ts';
import type { WeightsFile } from '../store/group-models.ts';

export const indexName = 'model.safetensors.index.json';

const companions = [
  /^([\w.-]+_)?config\.json$/,
  /^(tokenizer|special_tokens_map|added_tokens|vocab|merges|tekken|chat_template)\.(json|txt|model(\.v\w+)?)$/,
  /^[^/]+\.(model|tiktoken)$/,
  /^(additional_chat_templates\/)?[^/]+\.jinja$/,
];

/** One set of weights: what the index names, else the standard names, else whatever lies at the top. */
export function weightsAmong<File extends WeightsFile>(files: File[], index?: Config): File[] {
  const indexed = new Set(Object.values(index?.weight_map ?? {}));
  const named = files.filter(({ path }) => indexed.has(path) && path.endsWith('.safetensors'));
  if (named.length > 0 && named.length === indexed.size) return named;
  const top = files.filter(({ path }) => /^(?!adapter_)[^/]+\.safetensors$/.test(path));
  const sets = [/^model\.safetensors$/, /^model/, /^(?!consolidated)/, /^/];
  return sets.map((set) => top.filter(({ path }) => set.test(path))).find(({ length }) => length > 0) ?? [];
}

/** What an engine needs of a repository of safetensors. Its code comes only if the model cannot load without. */
export function neededFiles<File extends WeightsFile>(files: File[], config: Config, index?: Config): File[] {
  const weights = weightsAmong(files, index);
  const patterns = [
    ...companions,
    ...(config.auto_map ? [/^[^/]+\.py$/] : []),
    ...(weights.some(({ path }) => path.startsWith('consolidated')) ? [/^params\.json$/] : []),
  ];
  const sharded = weights.some(({ path }) => path !== 'model.safetensors');
  const isNeeded = ({ path }: File): boolean =>
    (sharded && path === indexName) || patterns.some((pattern) => pattern.test(path));
  return [...files.filter(isNeeded), ...weights];
}
