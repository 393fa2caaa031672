import { widthOf } from './config-facts.ts';
import type { Part } from './config-part.ts';
import { Facts, isRecord } from './facts.ts';
import { stateSpaceValues } from './shape.ts';

export function recurrentPart(facts: Facts): Part {
  const width = widthOf(facts);
  const linear = facts.get('linear_attn_config');
  if (isRecord(linear)) return kimiDelta(new Facts('linear_attn_config', linear), width);
  if (facts.has('conv_L_cache')) return shortConvolution(facts, width);
  if (facts.has('linear_key_head_dim', 'linear_num_value_heads', 'full_attention_interval')) {
    return gatedDeltaNet(facts, width);
  }
  return mamba(facts, width);
}

function shortConvolution(facts: Facts, width: number): Part {
  return {
    stateValues: width * (facts.required('conv_L_cache') - 1),
    matrices: { 'shortconv.in_proj': [width, 3 * width], 'shortconv.out_proj': [width, width] },
  };
}

function gatedDeltaNet(facts: Facts, width: number): Part {
  const state = facts.required('linear_key_head_dim');
  const groups = facts.required('linear_num_key_heads');
  const heads = facts.required('linear_num_value_heads');
  const inner = heads * facts.required('linear_value_head_dim');
  return deltaNet(width, { kernel: facts.required('linear_conv_kernel_dim'), inner, state, groups });
}

function kimiDelta(facts: Facts, width: number): Part {
  const [state, groups] = [facts.required('head_dim'), facts.required('num_heads')];
  return deltaNet(width, { kernel: facts.required('short_conv_kernel_size'), inner: groups * state, state, groups });
}

function deltaNet(width: number, sizes: Parameters<typeof stateSpaceValues>[0]): Part {
  const { inner, state, groups } = sizes;
  return {
    stateValues: stateSpaceValues(sizes),
    innerWidth: 2 * inner,
    dealtCounts: [groups],
    matrices: { attn_qkv: [width, inner + 2 * groups * state], attn_gate: [width, inner], ssm_out: [inner, width] },
  };
}

function mamba(facts: Facts, width: number): Part {
  const state = facts.required('mamba_d_state', 'ssm_state_size', 'state_size');
  const kernel = facts.required('mamba_d_conv', 'conv_kernel');
  // Only Mamba2 has heads and groups.
  const heads = facts.optional('mamba_n_heads', 'mamba_num_heads', 'n_mamba_heads', 'num_heads') ?? 0;
  const groups = facts.optional('mamba_n_groups', 'n_groups', 'mamba_ngroups') ?? (heads ? 1 : 0);
  const inner =
    facts.optional('mamba_d_ssm') ??
    (facts.has('mamba_head_dim') && heads
      ? heads * facts.required('mamba_head_dim')
      : width * facts.required('mamba_expand', 'expand'));
  const stepRank = Math.ceil(width / 16);
  return {
    stateValues: stateSpaceValues({ kernel, inner, state, groups }),
    innerWidth: 2 * inner,
    dealtCounts: [heads || inner],
    matrices: {
      ssm_in: [width, 2 * inner + 2 * groups * state + heads],
      ssm_out: [inner, width],
      ...(!heads && { ssm_x: [inner, stepRank + 2 * state], ssm_dt: [stepRank, inner] }),
    },
  };
}
