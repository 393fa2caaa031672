import { type ModelMetadata, OrchestratorError } from '@orchestrator/proto';
import type { Hub, HubFile, RepoFacts } from '../hub/hub.ts';
import { indexName, neededFiles, weightsAmong } from '../hub/needed-files.ts';
import { type Config, configName } from '../store/config-json.ts';
import { type Group, groupWeights, isGguf, totalBytes, type WeightsFile } from '../store/group-models.ts';
import { chooseVariant, tagOf } from '../store/quantization.ts';
import type { Wanted } from './names.ts';

/** What the Hub has for a name. `files` are all that an engine needs. */
export type Offer = { facts: RepoFacts; files: HubFile[] } & (
  | { format: 'gguf'; variant: Group; variants: Group[] }
  | { format: 'safetensors'; config: Config; weightsBytes: number }
);

export function variantsAmong<File extends WeightsFile>(files: File[]): Group<File>[] {
  return groupWeights(files.filter(({ path }) => isGguf(path)))
    .filter(({ whole }) => whole)
    .sort((a, b) => totalBytes(a.parts) - totalBytes(b.parts));
}

export async function findOffer(hub: Hub, { repo, format, tag }: Wanted): Promise<Offer> {
  const facts = await hub.repo(repo);
  const listed = await hub.files(facts);
  const has = (name: string): boolean => listed.some(({ path }) => path === name);

  if (format !== 'gguf' && has(configName) && weightsAmong(listed).length > 0) {
    const [config, index] = await Promise.all([
      hub.json(facts, configName),
      has(indexName) ? hub.json(facts, indexName) : undefined,
    ]);
    const weightsBytes = totalBytes(weightsAmong(listed, index));
    return { format: 'safetensors', facts, files: neededFiles(listed, config, index), config, weightsBytes };
  }

  const variants = format === 'safetensors' ? [] : variantsAmong(listed);
  const variant = chooseVariant(variants, tag);
  if (variant) return { format: 'gguf', facts, files: variant.parts, variant, variants };
  if (variants.length > 0)
    throw new OrchestratorError(
      'not_found',
      `${repo} has no ${String(tag)}.`,
      `Choose one of ${variants.map((each) => tagOf(each, variants)).join(', ')}.`,
    );
  const lacking = { gguf: 'no GGUF', safetensors: 'no safetensors with a config.json' };
  throw new OrchestratorError(
    'not_found',
    `${repo} has ${format ? lacking[format] : `${lacking.gguf} and ${lacking.safetensors}`}.`,
    'Search the Hub for a repository that has this model in the format that your engine runs.',
  );
}

const rememberedHeaders = 32;
const headers = new Map<string, ModelMetadata>();

/** A header is megabytes, and is asked for again at each change of the context. */
export async function offerMetadata(hub: Hub, offer: Offer): Promise<ModelMetadata> {
  if (offer.format === 'safetensors')
    return { source: 'config', config: offer.config, weightsBytes: offer.weightsBytes };
  const key = JSON.stringify([offer.facts.repo, offer.facts.revision, offer.files]);
  const metadata = headers.get(key) ?? (await hub.ggufMetadata(offer.facts, offer.files));
  headers.set(key, metadata);
  for (const oldest of [...headers.keys()].slice(0, -rememberedHeaders)) headers.delete(oldest);
  return metadata;
}
