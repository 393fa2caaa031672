import { OrchestratorError, type Output, type store } from '@orchestrator/proto';
import { catalogMetadata } from '../catalog/catalog.ts';
import type { Hub } from '../hub/hub.ts';
import type { Wanted } from './names.ts';
import { findOffer, offerMetadata } from './offers.ts';
import { catalogModel, estimatedGguf, ggufModel, offeredModel } from './views.ts';

/** A model that is not stored. The catalog speaks for its safetensors, and for its GGUFs when the Hub will not. */
export async function describeRemote(
  hub: Hub,
  modelsDir: string,
  wanted: Wanted,
): Promise<Output<typeof store.describe>> {
  const { entry, format, tag } = wanted;
  if (entry && format !== 'gguf')
    return { model: catalogModel(modelsDir, entry), metadata: catalogMetadata(entry), variants: [] };
  try {
    const offer = await findOffer(hub, wanted);
    const variants = offer.format === 'gguf' ? offer.variants : [];
    return {
      model: offeredModel(modelsDir, offer),
      metadata: await offerMetadata(hub, offer),
      variants: variants.map((variant) => ggufModel(modelsDir, offer.facts, variant, variants)),
    };
  } catch (error) {
    if (!entry?.ggufRepo || !(error instanceof OrchestratorError) || error.problem.code === 'not_found') throw error;
    const model = estimatedGguf(modelsDir, entry, entry.ggufRepo, tag);
    return { model, metadata: catalogMetadata({ config: entry.config, weightsMiB: model.weightsMiB }), variants: [] };
  }
}
