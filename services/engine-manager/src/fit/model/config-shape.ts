import { indices, largest } from '../arithmetic.ts';
import { attentionPart } from './config-attention.ts';
import { type ConfigFacts, layerCountOf, vocabularyOf, widthOf } from './config-facts.ts';
import { feedForwardParts } from './config-feed-forward.ts';
import { layerKindOf } from './config-layer-kinds.ts';
import type { Part } from './config-part.ts';
import { recurrentPart } from './config-recurrence.ts';
import type { Facts } from './facts.ts';
import type { Shape, Tensor } from './shape.ts';

export type Matrix = Omit<Tensor, 'bytes'>;

const contextKeys = ['n_positions', 'max_seq_len', 'seq_length', 'max_sequence_length', 'model_max_length'];
/** A purely recurrent model has no limit. This is the one that its GGUF gets. */
const unlimitedContext = 2 ** 20;

export function configShape({ text: facts, vision }: ConfigFacts): { shape: Shape; matrices: Matrix[] } {
  const blocks = indices(layerCountOf(facts)).map((layer) => partsOf(facts, layer));
  const caching = blocks.length - (facts.optional('num_kv_shared_layers') ?? 0);
  const layers = blocks.map((parts, layer) => ({
    cache: layer < caching ? parts.find((part) => part.cache)?.cache : undefined,
    stateValues: parts.find((part) => part.stateValues)?.stateValues,
  }));
  const shape = {
    layers,
    trainedContext: layers.some(({ cache }) => cache)
      ? facts.required('max_position_embeddings', ...contextKeys)
      : facts.optional('max_position_embeddings', ...contextKeys) || unlimitedContext,
    width: widthOf(facts),
    vocabulary: vocabularyOf(facts),
    innerWidth: largest(blocks.flat().map((part) => part.innerWidth ?? 0)),
    layerInputWidth: blocks.length * (facts.optional('hidden_size_per_layer_input') ?? 0),
    dealtCounts: blocks.flat().flatMap((part) => part.dealtCounts ?? []),
    llamaCppIgnoresWindow: layers.every(({ cache }) => cache?.window),
  };
  const named = (prefix: string, matrices: Part['matrices']): Matrix[] =>
    Object.entries(matrices).map(([name, sizes]) => ({ name: `${prefix}${name}.weight`, shape: sizes }));
  return {
    shape,
    matrices: [
      ...named('', outerMatrices(facts, shape)),
      ...blocks.flatMap((parts, layer) => parts.flatMap((part) => named(`blk.${String(layer)}.`, part.matrices))),
      ...named('v.', vision ? visionMatrices(vision) : {}),
    ],
  };
}

function partsOf(facts: Facts, layer: number): Part[] {
  const kind = layerKindOf(facts, layer);
  return [
    ...(kind === 'recurrent' || kind === 'neither' ? [] : [attentionPart(facts, layer, kind === 'sliding')]),
    ...(kind === 'recurrent' || kind === 'both' ? [recurrentPart(facts)] : []),
    ...feedForwardParts(facts, layer, kind),
  ];
}

function outerMatrices(facts: Facts, { width, vocabulary, layerInputWidth }: Shape): Part['matrices'] {
  return {
    token_embd: [width, vocabulary],
    ...(facts.get('tie_word_embeddings') === false && { output: [width, vocabulary] }),
    ...(layerInputWidth && {
      per_layer_token_embd: [layerInputWidth, facts.optional('vocab_size_per_layer_input') ?? vocabulary],
      // One projection for the model, and two in each layer.
      per_layer_proj: [width, 3 * layerInputWidth],
    }),
  };
}

/** Taken for a plain transformer, which is near enough for a small share of the whole. */
function visionMatrices(vision: Facts): Part['matrices'] {
  const width = vision.optional('embed_dim', 'hidden_size') ?? 0;
  const layers = vision.optional('num_hidden_layers', 'depth') ?? 0;
  const inner = vision.optional('intermediate_size') ?? 4 * width;
  return { encoder: [width, 4 * width + 2 * inner, layers] };
}
