import { roundUp } from '../arithmetic.ts';
import { isRemoved, layerCountOf, modelTypeOf, searchedPart, widthOf } from './config-facts.ts';
import type { LayerKind } from './config-layer-kinds.ts';
import type { Part } from './config-part.ts';
import type { Facts } from './facts.ts';

/** Two matrices where most have three, and four times the width unless the config says otherwise. */
const ungated = /^(apertus|arcee|bloom|falcon|gpt2|gpt_bigcode|gpt_neox?|gptj|mpt|nemotron(_h)?|opt|phi|starcoder2)$/;

const expertCountKeys = ['num_local_experts', 'num_experts', 'n_routed_experts', 'moe_num_experts'];
const expertsUsedKeys = ['num_experts_per_tok', 'num_experts_per_token', 'experts_per_token', 'top_k_experts', 'moe_k'];

export function feedForwardParts(facts: Facts, layer: number, kind: LayerKind): Part[] {
  const modelType = modelTypeOf(facts);
  const mixesOnly = /^(falcon_)?mamba2?$/.test(modelType) || (modelType === 'nemotron_h' && kind !== 'neither');
  if (mixesOnly || isRemoved(searchedPart(facts, layer, 'ffn'))) return [];
  if (!hasExperts(facts, layer)) return [projections(facts, denseWidth(facts, layer))];

  const inner =
    facts.optional('moe_intermediate_size', 'expert_intermediate_size') ?? facts.required('intermediate_size');
  const used = facts.optional(...expertsUsedKeys) ?? 1;
  const shared = sharedWidth(facts, inner);
  return [
    {
      ...projections(facts, inner, '_exps', facts.required('num_experts', ...expertCountKeys)),
      innerWidth: used * Math.max(inner, widthOf(facts)),
    },
    ...(shared ? [projections(facts, shared, '_shexp')] : []),
  ];
}

function projections(facts: Facts, inner: number, suffix: string = '', ...copies: number[]): Part {
  const width = widthOf(facts);
  return {
    innerWidth: inner,
    dealtCounts: [inner],
    matrices: {
      ...(!ungated.test(modelTypeOf(facts)) && { [`ffn_gate${suffix}`]: [width, inner, ...copies] }),
      [`ffn_up${suffix}`]: [width, inner, ...copies],
      [`ffn_down${suffix}`]: [inner, width, ...copies],
    },
  };
}

function hasExperts(facts: Facts, layer: number): boolean {
  if ((facts.optional(...expertCountKeys) ?? 0) < 2) return false;
  if (facts.text('hybrid_override_pattern')?.[layer] === '-') return false;
  if (facts.list('mlp_only_layers')?.includes(layer)) return false;
  if (layer < (facts.optional('first_k_dense_replace', 'num_dense_layers', 'moe_layer_start_index') ?? 0)) return false;
  const flags = facts.list('moe_layer_freq');
  if (flags) return Boolean(flags[layer]);
  const period = facts.optional('decoder_sparse_step', 'interleave_moe_layer_step', 'expert_layer_period') || 1;
  return layer % period === (facts.optional('expert_layer_offset') ?? period - 1);
}

function sharedWidth(facts: Facts, expertWidth: number): number {
  if (facts.get('enable_moe_block') === true || modelTypeOf(facts) === 'llama4_text') {
    return facts.required('intermediate_size');
  }
  return (
    facts.optional(
      'shared_expert_intermediate_size',
      'shared_intermediate_size',
      'moe_shared_expert_intermediate_size',
    ) ?? expertWidth * (facts.optional('n_shared_experts', 'num_shared_experts', 'moe_num_shared_experts') ?? 0)
  );
}

function denseWidth(facts: Facts, layer: number): number {
  const gatedShareOf = (width: number): number => roundUp(Math.floor((2 * width) / 3), 256);
  const multiplier = searchedPart(facts, layer, 'ffn')?.optional('ffn_mult');
  if (multiplier) return gatedShareOf(multiplier * widthOf(facts));
  if (facts.get('block_auto_adjust_ff_dim') === true) {
    return gatedShareOf(facts.required('block_ff_dim', 'intermediate_size'));
  }
  const keys = ['intermediate_size_mlp', 'intermediate_size', 'ffn_hidden_size', 'n_inner', 'ffn_dim', 'block_ff_dim'];
  const inner = facts.optionalAt(layer, ...keys) ?? (ungated.test(modelTypeOf(facts)) ? 4 * widthOf(facts) : 0);
  if (!inner) throw facts.unusable('intermediate_size');
  const sharesCache = layer >= layerCountOf(facts) - (facts.optional('num_kv_shared_layers') ?? 0);
  return sharesCache && facts.get('use_double_wide_mlp') === true ? 2 * inner : inner;
}
