import { MiB, type Model } from '@orchestrator/proto';
import { type CatalogEntry, catalogFacts, entryOfRepo, sameName } from '../catalog/catalog.ts';
import type { RepoFacts } from '../hub/hub.ts';
import { type Config, quantizationOf } from '../store/config-json.ts';
import { type Group, totalBytes } from '../store/group-models.ts';
import { modelPath, usualFolder } from '../store/paths.ts';
import { bitsPerWeight, defaultQuantization, tagOf } from '../store/quantization.ts';
import type { Offer } from './offers.ts';

type Facts = Pick<RepoFacts, 'repo' | 'gated'> & Partial<RepoFacts>;

function common({
  repo,
  gated,
  license,
  paramsB,
}: Facts): Pick<Model, 'hfRepo' | 'gated' | 'downloaded' | 'license' | 'paramsB'> {
  return { hfRepo: repo, gated, license, paramsB, ...catalogFacts(repo), downloaded: false };
}

export function catalogModel(modelsDir: string, entry: CatalogEntry): Model {
  const { id, name, hfRepo, gated, quantization, weightsMiB } = entry;
  const dest = usualFolder(modelsDir, hfRepo, 'safetensors');
  return { ...common({ repo: hfRepo, gated }), id, name, format: 'safetensors', quantization, weightsMiB, dest };
}

/** A catalog model's GGUF while the Hub cannot be asked: its size is an estimate, and its file's name unknown. */
export function estimatedGguf(modelsDir: string, entry: CatalogEntry, repo: string, tag = defaultQuantization): Model {
  const quantization = tag.toUpperCase();
  return {
    ...common({ repo, gated: false }),
    id: `${repo}:${quantization}`,
    name: entry.name,
    format: 'gguf',
    quantization,
    weightsMiB: Math.ceil((entry.paramsB * 1e9 * bitsPerWeight(quantization)) / 8 / MiB),
    dest: usualFolder(modelsDir, repo, 'gguf'),
  };
}

export function safetensorsModel(modelsDir: string, facts: Facts, config: Config | undefined, bytes: number): Model {
  const entry = entryOfRepo(facts.repo);
  const { id, name } = entry && sameName(entry.hfRepo, facts.repo) ? entry : { id: facts.repo, name: facts.repo };
  return {
    ...common(facts),
    id,
    name,
    format: 'safetensors',
    quantization: quantizationOf(config),
    weightsMiB: Math.ceil(bytes / MiB),
    dest: usualFolder(modelsDir, facts.repo, 'safetensors'),
  };
}

export function ggufModel(modelsDir: string, facts: Facts, variant: Group, variants: Group[]): Model {
  const paths = variant.parts.map(({ path }) => path);
  return {
    ...common(facts),
    id: `${facts.repo}:${tagOf(variant, variants)}`,
    name: variant.name,
    format: 'gguf',
    quantization: variant.quantization,
    weightsMiB: Math.ceil(totalBytes(variant.parts) / MiB),
    dest: modelPath(usualFolder(modelsDir, facts.repo, 'gguf'), paths),
  };
}

export function offeredModel(modelsDir: string, offer: Offer): Model {
  return offer.format === 'gguf'
    ? ggufModel(modelsDir, offer.facts, offer.variant, offer.variants)
    : safetensorsModel(modelsDir, offer.facts, offer.config, offer.weightsBytes);
}

export function isCopyOf(model: Model, copy: Model): boolean {
  const sameFiles = copy.format === model.format && (model.format === 'safetensors' || copy.name === model.name);
  return copy.downloaded && sameFiles && sameName(copy.hfRepo, model.hfRepo);
}

/** A model of the catalog or the Hub, marked as downloaded if it is. */
export function withStored(model: Model, stored: Model[]): Model {
  const copy = stored.find((each) => isCopyOf(model, each));
  return copy ? { ...model, downloaded: true, dest: copy.dest } : model;
}
