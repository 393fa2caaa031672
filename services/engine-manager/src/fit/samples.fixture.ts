import type { Accelerator, ModelMetadata } from '@orchestrator/proto';
import type { Room } from './wish.ts';

type Values = Record<string, unknown>;

export const config = (values: Values, weightsBytes?: number): ModelMetadata => ({
  source: 'config',
  config: values,
  weightsBytes,
});

/** A header whose only tensor is its embedding. */
export function header(architecture: string, keys: Values, vocabulary: number = 32_000): ModelMetadata {
  const prefixed = Object.entries(keys).map(([key, value]): [string, unknown] => [`${architecture}.${key}`, value]);
  return {
    source: 'gguf',
    keys: { 'general.architecture': architecture, ...Object.fromEntries(prefixed) },
    tensors: [{ name: 'token_embd.weight', shape: [Number(keys.embedding_length), vocabulary], bytes: 2 ** 20 }],
  };
}

export function roomWith(cards: (number | Partial<Accelerator>)[], ramFreeMiB: number = 64_000): Room {
  const gpus = cards.map((card, index): Accelerator => ({
    index,
    vendor: 'nvidia',
    name: 'RTX 4090',
    deviceId: String(index),
    vramMiB: 24_564,
    freeMiB: 24_000,
    unified: false,
    vramEstimated: false,
    ...(typeof card === 'number' ? { freeMiB: card } : card),
  }));
  return { gpus, ramMiB: 131_072, ramFreeMiB };
}

export const llama8b = {
  model_type: 'llama',
  hidden_size: 4096,
  intermediate_size: 14_336,
  num_hidden_layers: 32,
  num_attention_heads: 32,
  num_key_value_heads: 8,
  max_position_embeddings: 131_072,
  vocab_size: 128_256,
  tie_word_embeddings: false,
  torch_dtype: 'bfloat16',
};

export const llama70b = {
  ...llama8b,
  hidden_size: 8192,
  intermediate_size: 28_672,
  num_hidden_layers: 80,
  num_attention_heads: 64,
};

export const qwen32b = {
  ...llama8b,
  model_type: 'qwen2',
  hidden_size: 5120,
  intermediate_size: 27_648,
  num_hidden_layers: 64,
  num_attention_heads: 40,
  max_position_embeddings: 32_768,
  vocab_size: 152_064,
  sliding_window: 4096,
  use_sliding_window: false,
};

/** As published: all that equals the class's default is left out. */
export const gemma4b = {
  model_type: 'gemma3',
  text_config: {
    model_type: 'gemma3_text',
    hidden_size: 2560,
    intermediate_size: 10_240,
    num_hidden_layers: 34,
    sliding_window: 1024,
  },
  vision_config: { hidden_size: 1152, intermediate_size: 4304, num_hidden_layers: 27 },
};

export const deepseekV3 = {
  model_type: 'deepseek_v3',
  hidden_size: 7168,
  intermediate_size: 18_432,
  moe_intermediate_size: 2048,
  num_hidden_layers: 61,
  num_attention_heads: 128,
  num_key_value_heads: 128,
  first_k_dense_replace: 3,
  n_routed_experts: 256,
  n_shared_experts: 1,
  num_experts_per_tok: 8,
  kv_lora_rank: 512,
  q_lora_rank: 1536,
  qk_rope_head_dim: 64,
  qk_nope_head_dim: 128,
  v_head_dim: 128,
  max_position_embeddings: 163_840,
  vocab_size: 129_280,
  tie_word_embeddings: false,
};

export const hybrid27b = {
  model_type: 'qwen3_5',
  tie_word_embeddings: false,
  text_config: {
    model_type: 'qwen3_5_text',
    hidden_size: 5120,
    intermediate_size: 17_408,
    num_hidden_layers: 64,
    num_attention_heads: 24,
    num_key_value_heads: 4,
    head_dim: 256,
    full_attention_interval: 4,
    linear_conv_kernel_dim: 4,
    linear_key_head_dim: 128,
    linear_value_head_dim: 128,
    linear_num_key_heads: 16,
    linear_num_value_heads: 48,
    max_position_embeddings: 262_144,
    vocab_size: 248_320,
  },
};

export const gptOss20b = {
  model_type: 'gpt_oss',
  hidden_size: 2880,
  intermediate_size: 2880,
  num_hidden_layers: 24,
  num_attention_heads: 64,
  num_key_value_heads: 8,
  head_dim: 64,
  num_local_experts: 32,
  num_experts_per_tok: 4,
  sliding_window: 128,
  layer_types: Array.from({ length: 24 }, (_, layer) => (layer % 2 ? 'full_attention' : 'sliding_attention')),
  max_position_embeddings: 131_072,
  vocab_size: 201_088,
  tie_word_embeddings: false,
};
