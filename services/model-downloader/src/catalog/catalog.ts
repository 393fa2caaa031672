import { MiB, type Model, type ModelMetadata } from '@orchestrator/proto';
import entries from './catalog.json' with { type: 'json' };

export interface CatalogEntry {
  id: string;
  name: string;
  family: string;
  generation: number;
  hfRepo: string;
  ggufRepo?: string;
  paramsB: number;
  quantization?: string;
  weightsMiB: number;
  license: string;
  gated: boolean;
  config: Record<string, unknown>;
}

export const catalog: readonly CatalogEntry[] = entries;

/** The Hub ignores case in names. */
export function sameName(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && a.toLowerCase() === b?.toLowerCase();
}

export function entryOfRepo(repo: string | undefined): CatalogEntry | undefined {
  return catalog.find(({ hfRepo, ggufRepo }) => sameName(hfRepo, repo) || sameName(ggufRepo, repo));
}

/** What the catalog knows of a repository's model, in whichever format. */
export function catalogFacts(repo: string | undefined): Pick<Model, 'family' | 'paramsB' | 'license' | 'newest'> {
  const entry = entryOfRepo(repo);
  if (!entry) return {};
  const { family, paramsB, license, generation } = entry;
  const newest = !catalog.some((other) => other.family === family && other.generation > generation);
  return { family, paramsB, license, newest };
}

export function catalogMetadata({ config, weightsMiB }: Pick<CatalogEntry, 'config' | 'weightsMiB'>): ModelMetadata {
  return { source: 'config', config, weightsBytes: Math.round(weightsMiB * MiB) };
}
