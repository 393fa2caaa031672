import { modelTypeOf, searchedPart, widthOf } from './config-facts.ts';
import type { Part } from './config-part.ts';
import type { Facts } from './facts.ts';

/** These store latent projections, but the engines cache what they expand to. */
const expandsLatents = /^(minicpm3|plm)$/;

export function attentionPart(facts: Facts, layer: number, sliding: boolean): Part {
  const heads = facts.requiredAt(layer, 'num_attention_heads', 'n_head', 'n_heads', 'num_query_heads');
  if (facts.has('kv_lora_rank')) return latentAttention(facts, heads);
  const width = widthOf(facts);
  const kvHeads = kvHeadsOf(facts, layer, heads, sliding);
  const keySize =
    facts.optional(sliding ? 'swa_head_dim' : 'global_head_dim', 'head_dim', 'attention_head_dim', 'kv_channels') ??
    width / heads;
  const valueSize = facts.optional('v_head_dim') ?? keySize;
  const gated = facts.get('attn_output_gate') === true || facts.has('linear_key_head_dim');
  const window = sliding ? facts.optionalAt(layer, 'sliding_window', 'attention_chunk_size') : undefined;
  return {
    cache: { heads: kvHeads, valuesPerHead: keySize + valueSize, window: window || undefined },
    dealtCounts: [heads],
    matrices: {
      attn_q: [width, heads * keySize * (gated ? 2 : 1)],
      attn_k: [width, kvHeads * keySize],
      attn_v: [width, kvHeads * valueSize],
      attn_output: [heads * valueSize, width],
    },
  };
}

function kvHeadsOf(facts: Facts, layer: number, heads: number, sliding: boolean): number {
  const group = searchedPart(facts, layer, 'attention')?.optional('n_heads_in_group');
  if (group) return heads / group;
  if (facts.get('multi_query') === true && facts.get('new_decoder_architecture') !== true) return 1;
  const ofKind = sliding ? 'swa_num_key_value_heads' : 'num_global_key_value_heads';
  return facts.optionalAt(layer, ofKind, 'num_key_value_heads', 'num_kv_heads', 'multi_query_group_num') || heads;
}

function latentAttention(facts: Facts, heads: number): Part {
  const width = widthOf(facts);
  const rank = facts.required('kv_lora_rank');
  const queryRank = facts.optional('q_lora_rank');
  const rotated = facts.required('qk_rope_head_dim');
  const plain = facts.required('qk_nope_head_dim');
  const valueSize = facts.optional('v_head_dim') ?? width / heads;
  return {
    cache: expandsLatents.test(modelTypeOf(facts))
      ? { heads, valuesPerHead: plain + rotated + valueSize }
      : { heads: 1, valuesPerHead: rank + rotated + (facts.optional('index_head_dim') ?? 0) },
    dealtCounts: [heads],
    matrices: {
      ...(queryRank && { attn_q_a: [width, queryRank] }),
      attn_q: [queryRank || width, heads * (plain + rotated)],
      attn_kv_a_mqa: [width, rank + rotated],
      attn_k_b: [plain, rank, heads],
      attn_v_b: [rank, valueSize, heads],
      attn_output: [heads * valueSize, width],
    },
  };
}
