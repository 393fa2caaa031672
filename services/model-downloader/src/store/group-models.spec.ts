import { expect, test } from '@jest/globals';
import { MiB } from '@orchestrator/proto';
import { groupModels } from './group-models.ts';

const group = (...paths: string[]) =>
  groupModels(
    '/store',
    paths.map((path) => ({ path, bytes: MiB })),
  );

test('a split GGUF is one model, started on its first part', () => {
  expect(
    group('gguf/m-q4_k_m-00002-of-00002.gguf', 'gguf/m-q4_k_m-00001-of-00002.gguf', 'gguf/mmproj-m-F16.gguf'),
  ).toMatchObject([
    {
      name: 'm-q4_k_m',
      quantization: 'Q4_K_M',
      weightsMiB: 2,
      downloaded: true,
      dest: '/store/gguf/m-q4_k_m-00001-of-00002.gguf',
    },
  ]);
});

test('a folder of safetensors is one model, and not downloaded while a part is missing', () => {
  expect(
    group('Qwen--Qwen3-8B/model-00001-of-00003.safetensors', 'Qwen--Qwen3-8B/model-00003-of-00003.safetensors'),
  ).toMatchObject([
    { hfRepo: 'Qwen/Qwen3-8B', format: 'safetensors', downloaded: false, dest: '/store/Qwen--Qwen3-8B' },
  ]);
});

test('a GGUF that is there both whole and split counts once', () => {
  expect(group('m-00001-of-00002.gguf', 'm-00002-of-00002.gguf', 'm.gguf')).toMatchObject([
    { weightsMiB: 1, dest: '/store/m.gguf' },
  ]);
});

test.each([
  ['qwen2.5-0.5b-instruct-fp16.gguf', 'FP16'],
  ['Q1-chat.i1-IQ4_XS.gguf', 'IQ4_XS'],
  ['m-UD-Q4_K_XL.gguf', 'Q4_K_XL'],
  ['m_q8_0_imatrix.gguf', 'Q8_0'],
  ['Q6_K/m-00001-of-00001.gguf', 'Q6_K'],
  ['m.gguf', undefined],
])('%s is quantised as %s', (path, quantization) => {
  expect(group(path, 'imatrix_unsloth.gguf').map((model) => model.quantization)).toEqual([quantization]);
});
