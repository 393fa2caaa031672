import { isRemoved, modelTypeOf, searchedPart } from './config-facts.ts';
import { type Facts, isRecord } from './facts.ts';

/** `both` runs attention and a recurrence side by side. `neither` only feeds forward. */
export type LayerKind = 'full' | 'sliding' | 'recurrent' | 'both' | 'neither';

const kindsByName: [RegExp, LayerKind][] = [
  [/^(sliding|chunked)_attention$|^L$/, 'sliding'],
  [/^(linear_attention|mamba|conv|M)$/, 'recurrent'],
  [/^hybrid$/, 'both'],
  [/^(mlp|moe|E|-)$/, 'neither'],
];

export function layerKindOf(facts: Facts, layer: number): LayerKind {
  const name = listedName(facts, layer);
  if (name !== undefined) return kindsByName.find(([pattern]) => pattern.test(name))?.[1] ?? 'full';
  if (isRemoved(searchedPart(facts, layer, 'attention'))) return 'neither';
  if (modelTypeOf(facts) === 'falcon_h1') return 'both';
  if (!attends(facts, layer)) return 'recurrent';
  return slides(facts, layer) ? 'sliding' : 'full';
}

function listedName(facts: Facts, layer: number): string | undefined {
  const key = ['layer_types', 'layers_block_type'].find((candidate) => facts.list(candidate));
  if (key) {
    const name = facts.list(key)?.[layer];
    if (typeof name !== 'string') throw facts.unusable(key);
    return name;
  }
  const letters = facts.text('hybrid_override_pattern', 'sliding_window_pattern');
  return letters?.[layer % letters.length];
}

function attends(facts: Facts, layer: number): boolean {
  if (/^(falcon_)?mamba2?$/.test(modelTypeOf(facts))) return false;
  const listed = facts.list('full_attn_idxs', 'attn_layer_indices');
  if (listed) return listed.includes(layer);
  const linear = facts.get('linear_attn_config');
  if (isRecord(linear) && Array.isArray(linear.full_attn_layers)) return linear.full_attn_layers.includes(layer + 1);
  const interval = facts.optional('full_attention_interval');
  if (interval) return (layer + 1) % interval === 0;
  const period = facts.optional('attn_layer_period');
  return !period || layer % period === (facts.optional('attn_layer_offset') ?? 0);
}

function slides(facts: Facts, layer: number): boolean {
  if (facts.get('use_sliding_window') === false) return false;
  const flags = facts.list('hybrid_layer_pattern', 'sliding_window_pattern');
  if (flags) return Boolean(flags[layer]);
  const period = facts.optional('_sliding_window_pattern', 'sliding_window_pattern', 'global_attn_every_n_layers');
  if (period) return (layer + 1) % period !== 0;
  return layer >= (facts.optional('max_window_layers') ?? 0);
}
