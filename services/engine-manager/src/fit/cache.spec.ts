import { describe, expect, test } from '@jest/globals';
import type { EngineKind, ModelMetadata } from '@orchestrator/proto';
import { judgeFit } from './judge-fit.ts';
import {
  config,
  deepseekV3,
  gemma4b,
  gptOss20b,
  header,
  hybrid27b,
  llama8b,
  qwen32b,
  roomWith,
} from './samples.fixture.ts';

const kvMiB = (metadata: ModelMetadata, contextTokens: number, engine: EngineKind = 'llamacpp') =>
  judgeFit(metadata, { engine, contextTokens }, roomWith([24_000])).kvMiB;

const perLayer = <T>(count: number, value: (layer: number) => T) =>
  Array.from({ length: count }, (_, layer) => value(layer));

const dimensions = (blocks: number, width: number, heads: number, kvHeads: number | number[], size?: number) => ({
  block_count: blocks,
  embedding_length: width,
  context_length: 131_072,
  'attention.head_count': heads,
  'attention.head_count_kv': kvHeads,
  'attention.key_length': size,
  'attention.value_length': size,
});

const sized = (layers: number, width: number, heads: number, kvHeads: number | number[]) => ({
  ...llama8b,
  num_hidden_layers: layers,
  hidden_size: width,
  num_attention_heads: heads,
  num_key_value_heads: kvHeads,
});

const state = (inner: number, size: number, groups?: number) => ({
  'ssm.conv_kernel': 4,
  'ssm.inner_size': inner,
  'ssm.state_size': size,
  'ssm.group_count': groups,
});

const hybridHeader = header('qwen35', {
  ...dimensions(64, 5120, 24, 4, 256),
  ...state(6144, 128, 16),
  full_attention_interval: 4,
});
const nemotronPattern = 'M-M*-M';

describe('a config.json and a GGUF header of one model give the same cache', () => {
  // Each row ends with the MiB at 32,768 tokens, where a layer of 1,024 cached values a token takes 64.
  test.each<[string, Record<string, unknown>, ModelMetadata, number]>([
    ['plain GQA', llama8b, header('llama', dimensions(32, 4096, 32, 8)), 32 * 128],
    [
      'explicit head size',
      { ...sized(28, 1024, 16, 8), head_dim: 128 },
      header('qwen3', dimensions(28, 1024, 16, 8, 128)),
      28 * 128,
    ],
    [
      'a head count per layer',
      sized(3, 1024, 16, [4, 8, 16]),
      header('openelm', dimensions(3, 1024, 16, [4, 8, 16])),
      32 + 64 + 128,
    ],
    [
      'layers without attention',
      {
        ...sized(2, 4096, 32, 32),
        block_configs: [{ attention: { n_heads_in_group: 8 } }, { attention: { no_op: true } }],
      },
      header('deci', dimensions(2, 4096, 32, [4, 0])),
      64,
    ],
    ['a window that is switched off', qwen32b, header('qwen2', dimensions(64, 5120, 40, 8)), 64 * 128],
    [
      'a window whose pattern neither file gives',
      gemma4b,
      header('gemma3', { ...dimensions(34, 2560, 8, 4, 256), 'attention.sliding_window': 1024 }),
      5 * 128 + 29 * 6,
    ],
    [
      'a window on every other layer',
      gptOss20b,
      header('gpt-oss', { ...dimensions(24, 2880, 64, 8, 64), 'attention.sliding_window': 128 }),
      12 * 64 + 12 * 1.5,
    ],
    [
      'chunks',
      { ...sized(48, 5120, 40, 8), model_type: 'llama4_text', attention_chunk_size: 8192 },
      header('llama4', dimensions(48, 5120, 40, 8)),
      12 * 128 + 36 * 34,
    ],
    [
      'a window that llama.cpp ignores',
      { ...sized(32, 3072, 32, 32), sliding_window: 2047 },
      header('phi3', { ...dimensions(32, 3072, 32, 32), 'attention.sliding_window': 2047 }),
      32 * 384,
    ],
    [
      'shared caches, and heads of two sizes',
      {
        ...sized(35, 1536, 8, 1),
        head_dim: 256,
        global_head_dim: 512,
        sliding_window: 512,
        num_kv_shared_layers: 20,
        layer_types: perLayer(35, (layer) => (layer % 5 === 4 ? 'full_attention' : 'sliding_attention')),
      },
      header('gemma4', {
        ...dimensions(35, 1536, 8, 1, 512),
        'attention.key_length_swa': 256,
        'attention.value_length_swa': 256,
        'attention.sliding_window': 512,
        'attention.sliding_window_pattern': perLayer(35, (layer) => layer % 5 !== 4),
        'attention.shared_kv_layers': 20,
      }),
      3 * 64 + 12,
    ],
    [
      'a layer that only drafts',
      { ...sized(46, 4096, 32, 8), num_nextn_predict_layers: 1 },
      header('glm4moe', { ...dimensions(47, 4096, 32, 8), nextn_predict_layers: 1 }),
      46 * 128,
    ],
    [
      'MLA',
      deepseekV3,
      header('deepseek2', {
        ...dimensions(61, 7168, 128, 1),
        'attention.key_length': 576,
        'attention.value_length': 512,
        'attention.key_length_mla': 192,
      }),
      61 * 36,
    ],
    ['gated delta net', hybrid27b, hybridHeader, 16 * 128 + 150],
    [
      'Mamba layers among attention',
      {
        ...sized(32, 4096, 32, 8),
        attn_layer_period: 8,
        attn_layer_offset: 4,
        mamba_d_state: 16,
        mamba_d_conv: 4,
        mamba_expand: 2,
      },
      header('jamba', {
        ...dimensions(
          32,
          4096,
          32,
          perLayer(32, (layer) => (layer % 8 === 4 ? 8 : 0)),
        ),
        ...state(8192, 16),
      }),
      4 * 128 + 17,
    ],
    [
      'Mamba2 layers among attention and feed-forward ones',
      {
        ...sized(6, 4096, 32, 8),
        model_type: 'nemotron_h',
        hybrid_override_pattern: nemotronPattern,
        ssm_state_size: 128,
        conv_kernel: 4,
        mamba_num_heads: 128,
        mamba_head_dim: 64,
        n_groups: 8,
      },
      header('nemotron_h', {
        ...dimensions(
          6,
          4096,
          32,
          perLayer(6, (layer) => (nemotronPattern[layer] === '*' ? 8 : 0)),
        ),
        feed_forward_length: perLayer(6, (layer) => (nemotronPattern[layer] === '-' ? 14_336 : 0)),
        ...state(8192, 128, 8),
      }),
      128 + 12,
    ],
    [
      'Mamba2 beside attention in every layer',
      {
        ...sized(10, 4096, 32, 8),
        model_type: 'falcon_h1',
        mamba_d_state: 256,
        mamba_d_conv: 4,
        mamba_d_ssm: 3072,
        mamba_n_heads: 24,
      },
      header('falcon-h1', { ...dimensions(10, 4096, 32, 8), ...state(3072, 256, 1) }),
      10 * 128 + 30,
    ],
    [
      'short convolution',
      { ...sized(16, 2048, 32, 8), conv_L_cache: 3, full_attn_idxs: [2, 5] },
      header('lfm2', {
        ...dimensions(
          16,
          2048,
          32,
          perLayer(16, (layer) => ([2, 5].includes(layer) ? 8 : 0)),
        ),
        'shortconv.l_cache': 3,
      }),
      2 * 64,
    ],
    [
      'recurrence alone',
      {
        model_type: 'mamba',
        hidden_size: 2560,
        n_layer: 64,
        vocab_size: 50_280,
        state_size: 16,
        conv_kernel: 4,
        expand: 2,
      },
      header('mamba', { ...dimensions(64, 2560, 0, 0), ...state(5120, 16) }),
      24,
    ],
  ])('%s', (_kind, values, gguf, expected) => {
    expect([kvMiB(config(values), 32_768), kvMiB(gguf, 32_768)]).toEqual([expected, expected]);
  });
});

test.each<EngineKind>(['llamacpp', 'ollama', 'vllm', 'lateinfer'])(
  'on %s, a hybrid that caches on 16 of 64 layers takes 16,384 MiB and its state at 262,144 tokens',
  (engine) => {
    expect(kvMiB(config(hybrid27b), 262_144, engine)).toBe(16_384 + 150);
    expect(kvMiB(hybridHeader, 262_144, engine)).toBe(16_384 + 150);
  },
);

test('an MLA file from before llama.cpp cached latents holds every head in full', () => {
  const keys = { ...dimensions(27, 2048, 16, 16), 'attention.key_length': 192, 'attention.value_length': 128 };
  expect(kvMiB(header('deepseek2', { ...keys, 'attention.kv_lora_rank': 512 }), 4096)).toBe(27 * 40);
});

test('each engine keeps its own amount beyond a window', () => {
  expect(kvMiB(config(gemma4b), 32_768, 'vllm')).toBe(5 * 128 + 29 * 20);
  expect(kvMiB(config(gemma4b), 32_768, 'lateinfer')).toBe(34 * 128);
  expect(kvMiB(config({ ...llama8b, sliding_window: 4096 }), 32_768, 'vllm')).toBe(32 * 32);
});

test('llama.cpp rounds the context up to 256 tokens', () => {
  expect(kvMiB(config(llama8b), 257)).toBe(64);
});
