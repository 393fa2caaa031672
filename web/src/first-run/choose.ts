import { type Instance, type ModelRow, ollamaServerId } from '@orchestrator/proto';

/** A model in the store needs no download, and a gated one would need a token first. */
export function firstModel(library: { models: ModelRow[]; recommended: ModelRow[] }): ModelRow | undefined {
  const stored = library.models.filter(
    ({ downloaded, fits, name }) => downloaded && fits && !/embed|rerank/i.test(name),
  );
  return stored.toSorted((a, b) => b.weightsMiB - a.weightsMiB)[0] ?? library.recommended.find(({ gated }) => !gated);
}

/** The start that is under way, or else the last that failed. The service keeps it, so a reload finds it again. */
export function currentStart(instances: Instance[]): Instance | undefined {
  const starts = instances.filter(({ backend, phase }) => backend !== ollamaServerId && phase !== 'stopped');
  return starts.find(({ phase }) => phase !== 'error') ?? starts.at(-1);
}
