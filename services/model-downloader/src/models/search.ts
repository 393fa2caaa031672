import type { Output, store, WeightsFormat } from '@orchestrator/proto';
import pLimit from 'p-limit';
import { catalog, type CatalogEntry, catalogMetadata, sameName } from '../catalog/catalog.ts';
import type { Hit, Hub } from '../hub/hub.ts';
import { configName } from '../store/config-json.ts';
import { isSafePath } from '../store/paths.ts';
import { chooseVariant } from '../store/quantization.ts';
import { isRepoName } from './names.ts';
import { variantsAmong } from './offers.ts';
import { catalogModel, estimatedGguf, ggufModel, safetensorsModel } from './views.ts';

type Found = Output<typeof store.search>['found'];

/** Many GGUF repositories name no task. */
const chatTasks = [undefined, 'text-generation', 'image-text-to-text', 'any-to-any'];
const configsAtOnce = 8;

export async function searchHub(hub: Hub, modelsDir: string, query: string, format: WeightsFormat): Promise<Found> {
  const hits = (await hub.search(query, format)).filter(
    ({ repo, task }) => isRepoName(repo) && chatTasks.includes(task),
  );
  if (format === 'gguf') return hits.flatMap((hit) => ggufHit(modelsDir, hit));
  return pLimit(configsAtOnce).map(hits, (hit) => safetensorsHit(hub, modelsDir, hit));
}

export function searchCatalog(modelsDir: string, query: string, format: WeightsFormat): Found {
  const words = query.toLowerCase().split(/\s+/);
  const matches = ({ id, name, family, hfRepo, ggufRepo }: CatalogEntry): boolean =>
    words.every((word) => [id, name, family, hfRepo, ggufRepo].join(' ').toLowerCase().includes(word));
  return catalog.filter(matches).flatMap((entry) => {
    const { ggufRepo, config } = entry;
    const model =
      format === 'gguf' ? ggufRepo && estimatedGguf(modelsDir, entry, ggufRepo) : catalogModel(modelsDir, entry);
    if (!model) return [];
    const modelType = config.model_type as string | undefined;
    return { model, metadata: catalogMetadata({ config, weightsMiB: model.weightsMiB }), modelType };
  });
}

/** A search gives no file sizes, and a header is too much to read for each hit. */
function ggufHit(modelsDir: string, hit: Hit): Found {
  const variants = variantsAmong(hit.paths.filter(isSafePath).map((path) => ({ path, bytes: 0 })));
  const variant = chooseVariant(variants, undefined);
  return variant ? [{ model: ggufModel(modelsDir, hit, variant, variants), modelType: hit.modelType }] : [];
}

async function safetensorsHit(hub: Hub, modelsDir: string, hit: Hit): Promise<Found[number]> {
  const entry = catalog.find(({ hfRepo }) => sameName(hfRepo, hit.repo));
  // A gated repository does not show its config.
  const config = entry?.config ?? (await hub.json(hit, configName).catch(() => undefined));
  const { weightsBytes } = hit;
  const modelType = hit.modelType ?? (typeof config?.model_type === 'string' ? config.model_type : undefined);
  if (entry) return { model: catalogModel(modelsDir, entry), metadata: catalogMetadata(entry), modelType };
  return {
    model: safetensorsModel(modelsDir, hit, config, weightsBytes ?? 0),
    metadata: config && { source: 'config', config, weightsBytes },
    modelType,
  };
}
