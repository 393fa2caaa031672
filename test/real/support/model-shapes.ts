import type { Shapes, SparseModel } from './sparse-model.ts';

const perBlock = <T>(blocks: number, value: (index: number) => T) =>
  Array.from({ length: blocks }, (_, index) => value(index));

const vectors = (size: number, ...names: string[]): Shapes => Object.fromEntries(names.map((name) => [name, [size]]));

const attention = (width: number, heads: number, kvHeads: number, size: number): Shapes => ({
  attn_norm: [width],
  attn_q: [width, heads * size],
  attn_k: [width, kvHeads * size],
  attn_v: [width, kvHeads * size],
  attn_output: [heads * size, width],
});

const feedForward = (width: number, inner: number, suffix = '', ...experts: number[]): Shapes => ({
  [`ffn_gate${suffix}`]: [width, inner, ...experts],
  [`ffn_up${suffix}`]: [width, inner, ...experts],
  [`ffn_down${suffix}`]: [inner, width, ...experts],
});

const mixture = (width: number, inner: number, experts: number): Shapes => ({
  ffn_gate_inp: [width, experts],
  ...feedForward(width, inner, '_exps', experts),
});

const headKeys = (heads: number, kvHeads: number | number[], size?: number) => ({
  'attention.head_count': heads,
  'attention.head_count_kv': kvHeads,
  ...(size && { 'attention.key_length': size, 'attention.value_length': size }),
});

const stateKeys = (inner: number, state: number, rank: number, groups?: number) => ({
  'ssm.conv_kernel': 4,
  'ssm.inner_size': inner,
  'ssm.state_size': state,
  'ssm.time_step_rank': rank,
  ...(groups && { 'ssm.group_count': groups }),
});

const mamba2 = (width: number, inner: number, state: number, heads: number, groups: number): Shapes => ({
  attn_norm: [width],
  ssm_in: [width, 2 * inner + 2 * groups * state + heads],
  ssm_conv1d: [4, inner + 2 * groups * state],
  'ssm_conv1d.bias': [inner + 2 * groups * state],
  'ssm_dt.bias': [heads],
  ssm_a: [1, heads],
  ssm_d: [1, heads],
  ssm_norm: [inner / groups, groups],
  ssm_out: [inner, width],
});

const gemma4Slides = (index: number) => index % 5 !== 4;

/** The estimate of the buffers was worked out on these. */
export const tuningModels: SparseModel[] = [
  {
    name: 'Llama 3.2 3B',
    kind: 'plain GQA',
    architecture: 'llama',
    vocabulary: 128_256,
    width: 3072,
    blocks: 28,
    tied: true,
    keys: { context_length: 131_072, feed_forward_length: 8192, ...headKeys(24, 8) },
    block: () => ({ ...attention(3072, 24, 8, 128), ffn_norm: [3072], ...feedForward(3072, 8192) }),
  },
  {
    name: 'Qwen3 0.6B',
    kind: 'explicit head size',
    architecture: 'qwen3',
    vocabulary: 151_936,
    width: 1024,
    blocks: 28,
    tied: true,
    keys: { context_length: 40_960, feed_forward_length: 3072, ...headKeys(16, 8, 128) },
    block: () => ({
      ...attention(1024, 16, 8, 128),
      ...vectors(128, 'attn_q_norm', 'attn_k_norm'),
      ffn_norm: [1024],
      ...feedForward(1024, 3072),
    }),
  },
  {
    name: 'Gemma 3 4B',
    kind: 'sliding window',
    architecture: 'gemma3',
    vocabulary: 262_144,
    width: 2560,
    blocks: 34,
    tied: true,
    keys: {
      context_length: 131_072,
      feed_forward_length: 10_240,
      ...headKeys(8, 4, 256),
      'attention.sliding_window': 1024,
    },
    block: () => ({
      ...attention(2560, 8, 4, 256),
      ...vectors(256, 'attn_q_norm', 'attn_k_norm'),
      ...vectors(2560, 'post_attention_norm', 'ffn_norm', 'post_ffw_norm'),
      ...feedForward(2560, 10_240),
    }),
  },
  {
    name: 'Granite 3.1 3B-A800M',
    kind: 'MoE',
    architecture: 'granitemoe',
    vocabulary: 49_155,
    width: 1536,
    blocks: 32,
    tied: true,
    keys: {
      context_length: 131_072,
      feed_forward_length: 512,
      ...headKeys(24, 8),
      expert_count: 40,
      expert_used_count: 8,
      logit_scale: ['float32', 6],
    },
    block: () => ({ ...attention(1536, 24, 8, 64), ffn_norm: [1536], ...mixture(1536, 512, 40) }),
  },
  {
    name: 'DeepSeek-V2-Lite, 16 of 64 experts',
    kind: 'MLA',
    architecture: 'deepseek2',
    vocabulary: 102_400,
    width: 2048,
    blocks: 27,
    tied: false,
    keys: {
      context_length: 163_840,
      feed_forward_length: 10_944,
      ...headKeys(16, 1),
      'attention.key_length': 576,
      'attention.value_length': 512,
      'attention.key_length_mla': 192,
      'attention.value_length_mla': 128,
      'attention.kv_lora_rank': 512,
      'attention.q_lora_rank': 0,
      'rope.dimension_count': 64,
      leading_dense_block_count: 1,
      expert_count: 16,
      expert_used_count: 6,
      expert_shared_count: 2,
      expert_feed_forward_length: 1408,
    },
    block: (index) => ({
      ...vectors(2048, 'attn_norm', 'ffn_norm'),
      attn_q: [2048, 16 * 192],
      attn_kv_a_mqa: [2048, 576],
      attn_kv_a_norm: [512],
      attn_k_b: [128, 512, 16],
      attn_v_b: [512, 128, 16],
      attn_output: [16 * 128, 2048],
      ...(index ? { ...mixture(2048, 1408, 16), ...feedForward(2048, 2816, '_shexp') } : feedForward(2048, 10_944)),
    }),
  },
  {
    name: 'Qwen3.5 4B',
    kind: 'hybrid, gated delta net',
    architecture: 'qwen35',
    vocabulary: 248_320,
    width: 2560,
    blocks: 32,
    tied: true,
    keys: {
      context_length: 262_144,
      feed_forward_length: 9216,
      ...headKeys(16, 4, 256),
      ...stateKeys(4096, 128, 32, 16),
      full_attention_interval: 4,
      'rope.dimension_count': 64,
      'rope.dimension_sections': [11, 11, 10, 0],
    },
    block: (index) => ({
      ...(index % 4 === 3
        ? { ...attention(2560, 16, 4, 256), attn_q: [2560, 8192], ...vectors(256, 'attn_q_norm', 'attn_k_norm') }
        : {
            attn_norm: [2560],
            attn_qkv: [2560, 8192],
            attn_gate: [2560, 4096],
            ssm_conv1d: [4, 8192],
            'ssm_dt.bias': [32],
            ssm_a: [32],
            ssm_beta: [2560, 32],
            ssm_alpha: [2560, 32],
            ssm_norm: [128],
            ssm_out: [4096, 2560],
          }),
      post_attention_norm: [2560],
      ...feedForward(2560, 9216),
    }),
  },
  {
    name: 'Mistral 7B',
    kind: 'plain GQA, small vocabulary',
    architecture: 'llama',
    vocabulary: 32_768,
    width: 4096,
    blocks: 32,
    tied: false,
    keys: { context_length: 32_768, feed_forward_length: 14_336, ...headKeys(32, 8) },
    block: () => ({ ...attention(4096, 32, 8, 128), ffn_norm: [4096], ...feedForward(4096, 14_336) }),
  },
  {
    name: 'Gemma 4 E2B',
    kind: 'sliding window, shared KV',
    architecture: 'gemma4',
    vocabulary: 262_144,
    width: 1536,
    blocks: 35,
    tied: true,
    keys: {
      context_length: 131_072,
      feed_forward_length: perBlock(35, (index) => (index < 15 ? 6144 : 12_288)),
      ...headKeys(8, 1, 512),
      'attention.key_length_swa': 256,
      'attention.value_length_swa': 256,
      'attention.sliding_window': 512,
      'attention.sliding_window_pattern': ['bool', perBlock(35, (index) => Number(gemma4Slides(index)))],
      'attention.shared_kv_layers': 20,
      'rope.dimension_count': 512,
      'rope.dimension_count_swa': 256,
      embedding_length_per_layer_input: 256,
    },
    outside: {
      output_norm: [1536],
      per_layer_model_proj: [1536, 35 * 256],
      per_layer_proj_norm: [256],
      per_layer_token_embd: [35 * 256, 262_144],
      rope_freqs: [256],
    },
    block: (index) => ({
      ...attention(1536, 8, 1, gemma4Slides(index) ? 256 : 512),
      ...vectors(gemma4Slides(index) ? 256 : 512, 'attn_q_norm', 'attn_k_norm'),
      ...vectors(1536, 'post_attention_norm', 'ffn_norm', 'post_ffw_norm', 'post_norm'),
      ...feedForward(1536, index < 15 ? 6144 : 12_288),
      inp_gate: [1536, 256],
      proj: [256, 1536],
    }),
  },
];

const lfm2Attends = (index: number) => [2, 5, 8, 10, 12, 14].includes(index);
const graniteAttends = (index: number) => index % 10 === 5;

/** Nothing in the estimate was adjusted to these. */
export const heldBackModels: SparseModel[] = [
  {
    name: 'LFM2 1.2B',
    kind: 'hybrid, short convolution',
    architecture: 'lfm2',
    vocabulary: 65_536,
    width: 2048,
    blocks: 16,
    tied: true,
    keys: {
      context_length: 128_000,
      feed_forward_length: 8192,
      ...headKeys(
        32,
        perBlock(16, (index) => (lfm2Attends(index) ? 8 : 0)),
      ),
      'shortconv.l_cache': 3,
    },
    outside: { token_embd_norm: [2048] },
    block: (index) => ({
      ...(lfm2Attends(index)
        ? { ...attention(2048, 32, 8, 64), ...vectors(64, 'attn_q_norm', 'attn_k_norm') }
        : {
            attn_norm: [2048],
            'shortconv.conv': [3, 2048],
            'shortconv.in_proj': [2048, 3 * 2048],
            'shortconv.out_proj': [2048, 2048],
          }),
      ffn_norm: [2048],
      ...feedForward(2048, 8192),
    }),
  },
  {
    name: 'Granite 4.0 H Micro',
    kind: 'hybrid, Mamba2',
    architecture: 'granitehybrid',
    vocabulary: 100_352,
    width: 2048,
    blocks: 40,
    tied: true,
    keys: {
      context_length: 131_072,
      feed_forward_length: 8192,
      ...headKeys(
        32,
        perBlock(40, (index) => (graniteAttends(index) ? 8 : 0)),
      ),
      ...stateKeys(4096, 128, 64, 1),
    },
    block: (index) => ({
      ...(graniteAttends(index) ? attention(2048, 32, 8, 64) : mamba2(2048, 4096, 128, 64, 1)),
      ffn_norm: [2048],
      ...feedForward(2048, 8192),
    }),
  },
  {
    name: 'gpt-oss 20B, 4 of 32 experts',
    kind: 'sliding window, MoE',
    architecture: 'gpt-oss',
    vocabulary: 201_088,
    width: 2880,
    blocks: 24,
    tied: false,
    keys: {
      context_length: 131_072,
      feed_forward_length: 2880,
      ...headKeys(64, 8, 64),
      'attention.sliding_window': 128,
      expert_count: 4,
      expert_used_count: 4,
      expert_feed_forward_length: 2880,
    },
    block: () => ({
      ...attention(2880, 64, 8, 64),
      ...vectors(2880, 'post_attention_norm', 'attn_output.bias'),
      attn_sinks: [64],
      ...mixture(2880, 2880, 4),
      'ffn_gate_inp.bias': [4],
      ...Object.fromEntries(['gate', 'up', 'down'].map((name) => [`ffn_${name}_exps.bias`, [2880, 4]])),
    }),
  },
  {
    name: 'Phi-3 mini',
    kind: 'MHA, a window that llama.cpp ignores',
    architecture: 'phi3',
    vocabulary: 32_064,
    width: 3072,
    blocks: 32,
    tied: false,
    keys: {
      context_length: 131_072,
      feed_forward_length: 8192,
      ...headKeys(32, 32),
      'attention.sliding_window': 2047,
    },
    block: () => ({
      ...vectors(3072, 'attn_norm', 'ffn_norm'),
      attn_qkv: [3072, 3 * 3072],
      attn_output: [3072, 3072],
      ffn_up: [3072, 2 * 8192],
      ffn_down: [8192, 3072],
    }),
  },
  {
    name: 'Mamba 2.8B',
    kind: 'recurrent only',
    architecture: 'mamba',
    vocabulary: 50_280,
    width: 2560,
    blocks: 64,
    tied: true,
    keys: { context_length: 1_048_576, feed_forward_length: 0, 'attention.head_count': 0, ...stateKeys(5120, 16, 160) },
    block: () => ({
      attn_norm: [2560],
      ssm_in: [2560, 2 * 5120],
      ssm_conv1d: [4, 5120],
      'ssm_conv1d.bias': [5120],
      ssm_x: [5120, 160 + 2 * 16],
      ssm_dt: [160, 5120],
      'ssm_dt.bias': [5120],
      ssm_a: [16, 5120],
      ssm_d: [5120],
      ssm_out: [5120, 2560],
    }),
  },
];
