import { expect, test } from '@jest/globals';
import type { ModelMetadata } from '@orchestrator/proto';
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
import type { Wish } from './wish.ts';

const weightsMiB = (metadata: ModelMetadata, wish: Partial<Wish> = {}) =>
  judgeFit(metadata, { engine: 'llamacpp', ...wish }, roomWith([])).weightsMiB;
const gigabytes = (metadata: ModelMetadata, wish?: Partial<Wish>) => (weightsMiB(metadata, wish) * 2 ** 20) / 1e9;
const errorOf = (value: number, expected: number) => Math.abs(value / expected - 1);

test.each<[string, Record<string, unknown>, number]>([
  ['Llama 3.1 8B', llama8b, 8.03],
  ['Qwen2.5 32B', qwen32b, 32.8],
  ['Gemma 3 4B, with its vision encoder', gemma4b, 4.3],
  ['DeepSeek V3', deepseekV3, 671],
  ['gpt-oss 20B', gptOss20b, 20.9],
  ['Qwen3.5 27B', hybrid27b, 27],
  ['GPT-2', { model_type: 'gpt2', n_embd: 768, n_layer: 12, n_head: 12, n_positions: 1024, vocab_size: 50_257 }, 0.124],
])('the parameters of %s are counted from its config', (_name, values, billions) => {
  expect(errorOf(gigabytes(config(values)) / 2, billions)).toBeLessThan(0.01);
});

// Llama 3.1 8B has 6.98 billion weights in its layers, and 2.1 GB of embedding and output that stay at 16 bits.
test.each<[string, Record<string, unknown>, number]>([
  ['AWQ', { quant_method: 'awq', bits: 4, group_size: 128 }, 5.73],
  ['GPTQ by row', { quant_method: 'gptq', bits: 8, group_size: -1 }, 9.08],
  ['FP8', { quant_method: 'fp8' }, 9.08],
  ['FP8 that spares attention', { quant_method: 'fp8', modules_to_not_convert: ['model.layers.*.self_attn'] }, 10.42],
  ['bitsandbytes', { quant_method: 'bitsandbytes', load_in_4bit: true, bnb_4bit_use_double_quant: true }, 5.7],
  ['NVFP4', { quant_method: 'modelopt', quant_algo: 'NVFP4' }, 6.03],
  [
    'compressed-tensors',
    { config_groups: { group_0: { weights: { num_bits: 4, group_size: 128, symmetric: true } } } },
    5.7,
  ],
])('%s shrinks the layers', (_name, quantization_config, expected) => {
  expect(errorOf(gigabytes(config({ ...llama8b, quantization_config })), expected)).toBeLessThan(0.005);
});

test('MXFP4 shrinks only the experts', () => {
  const packed = config({ ...gptOss20b, quantization_config: { quant_method: 'mxfp4' } });
  expect(errorOf(gigabytes(packed), 13.76)).toBeLessThan(0.01);
});

test('a quantisation of unknown size needs the size of the files', () => {
  const values = { ...llama8b, quantization_config: { quant_method: 'novel' } };
  expect(() => weightsMiB(config(values))).toThrow('quantization_config.bits');
  expect(weightsMiB(config(values, 3000 * 2 ** 20))).toBe(3000);
});

test('32-bit weights take twice the room, except on vLLM, which narrows them', () => {
  const wide = { ...llama8b, torch_dtype: 'float32' };
  expect(gigabytes(config(wide))).toBeCloseTo(32.12, 1);
  for (const onDisk of [undefined, 32.12e9, 16.06e9]) {
    expect(gigabytes(config(wide, onDisk), { engine: 'vllm' })).toBeCloseTo(16.06, 1);
  }
});

// The sizes that llama-quantize's help gives for Llama 3 8B, in GiB.
test.each([
  ['Q8_0', 7.96],
  ['Q6_K', 6.14],
  ['q5_k_m', 5.33],
  ['Q4_K_M', 4.58],
  ['UD-Q4_K_XL', 4.58],
  ['Q3_K_L', 4.03],
  ['Q2_K', 2.96],
])('a config tells the size of its %s', (quantization, gib) => {
  expect(errorOf(weightsMiB(config(llama8b, 16e9), { quantization }) / 1024, gib)).toBeLessThan(0.005);
});

test("a header's own quantisation is taken from its tensors, and another is worked out", () => {
  const base = header('llama', {
    block_count: 1,
    embedding_length: 4096,
    context_length: 4096,
    'attention.head_count': 32,
  });
  const metadata = { ...base, keys: { ...('keys' in base && base.keys), 'general.file_type': 15 } };
  expect(weightsMiB(metadata, { quantization: 'Q4_K_M' })).toBe(1);
  expect(weightsMiB(metadata, { quantization: 'F16' })).toBe(250);
});

test('a known size wins over a name, even an unknown one', () => {
  expect(weightsMiB(config(llama8b), { quantization: 'Q9_Z', weightsMiB: 1234 })).toBe(1234);
  expect(() => weightsMiB(config(llama8b), { quantization: 'Q9_Z' })).toThrow('"Q9_Z" is not a known');
});
