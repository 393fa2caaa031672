import { describe, expect, test } from '@jest/globals';
import { engineKindSchema, fitSchema, type ModelMetadata, OrchestratorError } from '@orchestrator/proto';
import * as fc from 'fast-check';
import { sum } from './arithmetic.ts';
import { judgeFit } from './judge-fit.ts';
import {
  config,
  deepseekV3,
  gemma4b,
  header,
  hybrid27b,
  llama70b,
  llama8b,
  qwen32b,
  roomWith,
} from './samples.fixture.ts';

const small = config(llama8b);
const large = config(llama70b);
const q4 = { engine: 'llamacpp', quantization: 'Q4_K_M', contextTokens: 8192 } as const;
const onVllm = { engine: 'vllm', contextTokens: 8192 } as const;
const cardsOf = ({ gpus }: { gpus: { index: number }[] }) => gpus.map(({ index }) => index);

describe('placing', () => {
  test('one card is enough: the one with most room', () => {
    const fit = judgeFit(small, q4, roomWith([9000, 20_000, 12_000]));
    expect([fit.verdict, cardsOf(fit), fit.gpuLayers, fit.memoryShare]).toEqual(['fits', [1], undefined, undefined]);
    expect(fit.reason).toMatch(
      /^With 8,192 tokens of context, it takes 6\.\d GiB and fits on the RTX 4090, with 19\.5 GiB free now\.$/,
    );
  });

  test('llama.cpp splits by layer over as few cards as will do, by their free memory', () => {
    const fit = judgeFit(large, q4, roomWith([16_000, 2000, 24_000, 12_000]));
    expect([fit.verdict, cardsOf(fit)]).toEqual(['needs_tensor_parallel', [0, 2, 3]]);
    expect(fit.gpus[1]!.mib / fit.gpus[0]!.mib).toBeCloseTo(1.5, 0);
  });

  test('useAllGpus spreads what would fit on one, or keeps to one what would not', () => {
    const room = roomWith([24_000, 24_000, 24_000]);
    expect(judgeFit(small, { ...q4, useAllGpus: true }, room)).toMatchObject({ verdict: 'fits', gpus: { length: 3 } });
    expect(cardsOf(judgeFit(small, { ...onVllm, useAllGpus: true }, room))).toEqual([0, 1]);
    expect(judgeFit(large, { ...q4, useAllGpus: false }, room)).toMatchObject({
      verdict: 'partial_offload',
      gpus: { length: 1 },
    });
  });

  test('useAllGpus passes over a card that is full', () => {
    expect(cardsOf(judgeFit(small, { ...q4, useAllGpus: true }, roomWith([24_000, 100, 24_000])))).toEqual([0, 2]);
  });

  test('partial offload fills the card and leaves the rest in RAM', () => {
    const fit = judgeFit(large, q4, roomWith([24_000]));
    const layerMiB = (fit.weightsMiB + fit.kvMiB) / 80;
    expect(fit).toMatchObject({ verdict: 'partial_offload', longestContext: 0 });
    expect(24_000 - fit.gpus[0]!.mib).toBeLessThan(layerMiB);
    expect(Math.abs(fit.ramMiB / layerMiB - (81 - fit.gpuLayers!))).toBeLessThan(2);
    expect(judgeFit(large, q4, roomWith([24_000], 8000)).verdict).toBe('too_big');
  });

  test('only llama.cpp and Ollama offload', () => {
    const offloads = (engine: (typeof engineKindSchema.options)[number]) =>
      judgeFit(small, { engine }, roomWith([8000])).verdict === 'partial_offload';
    expect(engineKindSchema.options.filter(offloads)).toEqual(['llamacpp', 'ollama']);
  });

  test('with a card that is full, all layers stay in RAM', () => {
    expect(judgeFit(small, q4, roomWith([300]))).toMatchObject({ verdict: 'partial_offload', gpuLayers: 0, gpus: [] });
  });

  test.each(['llamacpp', 'ollama', 'lateinfer'] as const)('with no GPU, %s goes by free RAM', (engine) => {
    const fit = judgeFit(small, { engine, contextTokens: 4096 }, roomWith([], 20_000));
    expect(fit).toMatchObject({ verdict: 'fits', gpus: [], ramMiB: fit.totalMiB });
    expect(judgeFit(small, { engine, contextTokens: 4096 }, roomWith([], fit.totalMiB - 1)).verdict).toBe('too_big');
  });

  test('unified memory counts once', () => {
    const gb10 = { name: 'GB10', unified: true, vramMiB: 32_000, freeMiB: 30_000 };
    expect(judgeFit(large, q4, roomWith([{ ...gb10, unified: false }], 30_000)).verdict).toBe('partial_offload');
    expect(judgeFit(large, q4, roomWith([gb10], 30_000)).verdict).toBe('too_big');
    expect(judgeFit(large, q4, roomWith([gb10, gb10], 30_000)).verdict).toBe('too_big');
    expect(judgeFit(small, q4, roomWith([gb10], 30_000)).verdict).toBe('fits');
  });

  test('a tied embedding is held twice, except on Metal', () => {
    const totalOn = (vendor: 'nvidia' | 'apple') => judgeFit(config(gemma4b), q4, roomWith([{ vendor }])).totalMiB;
    expect(totalOn('nvidia') - totalOn('apple')).toBeCloseTo((262_208 * 2560 * 6.5625) / 8 / 2 ** 20, -1);
  });
});

describe('vLLM', () => {
  test.each([[[]], [[{ vendor: 'apple' as const }]]])('without a GPU that it can use, it says so', (cards) => {
    const fit = judgeFit(small, onVllm, roomWith(cards));
    expect(fit).toMatchObject({ verdict: 'too_big', longestContext: 0, kvMiB: 1024, gpus: [] });
    expect(fit.reason).toMatch(/vLLM needs .* GPU/);
  });

  test('40 heads on 6 GPUs get a size that divides the heads', () => {
    const room = roomWith(new Array<number>(6).fill(24_000));
    expect(judgeFit(config(qwen32b), onVllm, room)).toMatchObject({
      verdict: 'needs_tensor_parallel',
      gpus: { length: 4 },
    });
    // Five divides the heads too, but not the 8 that are cached.
    expect(judgeFit(config(qwen32b), { ...onVllm, useAllGpus: true }, room).gpus).toHaveLength(4);
  });

  test('on a card that is half full, the share follows the need', () => {
    const half = roomWith([{ vramMiB: 49_140, freeMiB: 24_000 }]);
    const fit = judgeFit(small, onVllm, half);
    expect(fit.memoryShare! * 49_140).toBeGreaterThan(fit.weightsMiB + fit.kvMiB + 1000);
    expect(fit.memoryShare! * 49_140).toBeLessThan(20_000);
    const longer = judgeFit(small, { ...onVllm, contextTokens: 2 * 8192 }, half);
    expect(longer.memoryShare! - fit.memoryShare!).toBeCloseTo(1024 / 49_140, 2);
    expect(judgeFit(small, onVllm, roomWith([{ vramMiB: 49_140, freeMiB: 16_000 }]))).not.toHaveProperty('memoryShare');
  });

  test('one share serves unequal cards, so the larger must have that share free', () => {
    const wish = { ...onVllm, useAllGpus: true };
    const beside = (freeMiB: number) =>
      roomWith([
        { vramMiB: 16_000, freeMiB: 15_000 },
        { vramMiB: 48_000, freeMiB },
      ]);
    expect(judgeFit(small, wish, beside(47_000)).gpus).toHaveLength(2);
    expect(cardsOf(judgeFit(small, wish, beside(24_000)))).toEqual([1]);
  });

  test('a latent cache is copied to every card', () => {
    const room = roomWith(new Array<object>(8).fill({ vramMiB: 143_771, freeMiB: 143_000 }));
    const fit = judgeFit(config({ ...deepseekV3, quantization_config: { quant_method: 'fp8' } }), onVllm, room);
    expect(fit).toMatchObject({ verdict: 'needs_tensor_parallel', gpus: { length: 8 }, kvMiB: 8 * 61 * 9 });
  });
});

describe('the context', () => {
  const chosen = (metadata: ModelMetadata, freeMiB: number) =>
    judgeFit(metadata, { ...q4, contextTokens: undefined }, roomWith([freeMiB]));

  test('is the longest that fits, from 4,096 to 16,384', () => {
    expect(chosen(small, 24_000)).toMatchObject({ contextTokens: 16_384, longestContext: 131_072 });
    const tight = chosen(small, 6500);
    expect(tight).toMatchObject({ verdict: 'fits', longestContext: tight.contextTokens });
    expect(tight.contextTokens).toBeGreaterThan(4096);
    expect(tight.contextTokens).toBeLessThan(16_384);
    expect(chosen(small, 5400)).toMatchObject({ verdict: 'partial_offload', contextTokens: 4096 });
    expect(chosen(small, 5400).reason).toMatch(/all of it would fit with [\d,]+ tokens/);
  });

  test('is no longer than the model was trained on, unless asked for', () => {
    const short = config({ ...llama8b, max_position_embeddings: 2000 });
    expect([chosen(short, 24_000).contextTokens, chosen(short, 1000).contextTokens]).toEqual([2000, 2000]);
    expect(judgeFit(short, q4, roomWith([])).reason).toContain('8,192 tokens of context (it was trained on 2,000)');
  });
});

test('a correction goes to the buffers, can turn the verdict, and never makes them negative', () => {
  const corrected = (correctionMiB: number) => judgeFit(small, { ...q4, correctionMiB }, roomWith([], 7000));
  expect(corrected(300)).toMatchObject({ verdict: 'fits', buffersMiB: corrected(0).buffersMiB + 300 });
  expect(corrected(2000).verdict).toBe('too_big');
  expect([0, 1]).toContain(corrected(-9000).buffersMiB);
});

test('whatever is asked, the figures add up and no card is promised more than it has free', async () => {
  const card = fc.record({ freeMiB: fc.integer({ min: 0, max: 24_000 }), unified: fc.boolean() });
  const wishes = fc.record({
    engine: fc.constantFrom(...engineKindSchema.options),
    contextTokens: fc.option(fc.integer({ min: 1, max: 131_072 }), { nil: undefined }),
    useAllGpus: fc.constantFrom(true, false, undefined),
    quantization: fc.constantFrom('Q4_K_M', undefined),
    correctionMiB: fc.integer({ min: -2000, max: 2000 }),
  });
  const models = fc.constantFrom<Record<string, unknown>>(llama8b, llama70b, gemma4b, hybrid27b);
  await fc.assert(
    fc.property(models, wishes, fc.array(card, { maxLength: 5 }), (values, wish, cards) => {
      const room = roomWith(cards);
      const fit = fitSchema.parse(judgeFit(config(values), wish, room));
      expect(fit.buffersMiB).toBeGreaterThanOrEqual(0);
      expect(fit.ramMiB + sum(fit.gpus.map(({ mib }) => mib))).toBe(fit.weightsMiB + fit.kvMiB + fit.buffersMiB);
      const overfull = fit.gpus.filter(({ index, mib }) => mib > cards[index]!.freeMiB);
      if (fit.verdict !== 'too_big') expect(overfull).toEqual([]);
      const fitsAt = (contextTokens: number) =>
        /^(fits|needs)/.test(judgeFit(config(values), { ...wish, contextTokens }, room).verdict);
      if (fit.longestContext) expect(fitsAt(fit.longestContext)).toBe(true);
      if (fit.longestContext < fit.trainedContext) expect(fitsAt(fit.longestContext + 256)).toBe(false);
    }),
  );
});

describe('unusable input is refused by name', () => {
  const keys = { block_count: 2, embedding_length: 64, context_length: 2048, 'attention.head_count': 2 };
  test.each<[string, ModelMetadata]>([
    ['num_hidden_layers', config({})],
    ['num_hidden_layers', config({ ...llama8b, num_hidden_layers: 1e9 })],
    ['hidden_size', config({ ...llama8b, hidden_size: 'wide' })],
    ['num_attention_heads', config({ ...llama8b, num_attention_heads: 0 })],
    ['num_key_value_heads', config({ ...llama8b, num_key_value_heads: [8] })],
    ['intermediate_size', config({ ...llama8b, intermediate_size: null })],
    ['max_position_embeddings', config({ ...llama8b, max_position_embeddings: undefined })],
    ['layer_types', config({ ...llama8b, layer_types: ['full_attention'] })],
    ['linear_key_head_dim', config({ ...llama8b, full_attention_interval: 4 })],
    ['general.architecture', { source: 'gguf', keys: {}, tensors: [] }],
    ['llama.block_count', header('llama', { ...keys, block_count: -1 })],
    ['llama.attention.head_count', header('llama', { ...keys, 'attention.head_count': undefined })],
    ['mamba.ssm.conv_kernel', header('mamba', { ...keys, 'ssm.state_size': 16 })],
  ])('%s', (key, metadata) => {
    const judge = () => judgeFit(metadata, { engine: 'llamacpp' }, roomWith([]));
    expect(judge).toThrow(OrchestratorError);
    expect(judge).toThrow(`no usable ${key},`);
  });

  test.each([{ contextTokens: 0 }, { contextTokens: 1.5 }, { weightsMiB: -1 }, { correctionMiB: NaN }])(
    '%o',
    (wish) => {
      expect(() => judgeFit(small, { engine: 'llamacpp', ...wish }, roomWith([]))).toThrow(OrchestratorError);
    },
  );
});
