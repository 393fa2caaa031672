import type { Accelerator } from '@orchestrator/proto';
import { f16Bytes, f32Bytes, largest, MiB, roundUp, sum } from '../arithmetic.ts';
import type { Model } from '../model/model.ts';
import { bytesPerToken, type Cache, type Layer } from '../model/shape.ts';
import { corrected, type Engine, gpuRuntimeBytes, type Load, type Placement } from './engine.ts';

/** vLLM's defaults. */
const blockTokens = 16;
const batchesInFlight = 2;
const vocabularyPadding = 64;

/** Allowances for what vLLM only learns by profiling. A real load corrects them. */
const graphBytes = 1536 * MiB;
const collectiveBytes = 512 * MiB;
const samplerCopies = 10;

/** What we start it with. Its own default costs gigabytes for graphs and sampling that one workstation has no use for. */
export const vllmSequences = 16;

const shareSteps = 1000;

export const vllm: Engine = {
  name: 'vLLM',
  needsGpu: true,
  canUse: ({ vendor }) => vendor !== 'apple',
  canSplit,
  place,
};

function canSplit({ dealtCounts, vocabulary, layers }: Model, size: number): boolean {
  const isDealtEvenly = [...dealtCounts, roundUp(vocabulary, vocabularyPadding)].every((count) => count % size === 0);
  // Cached heads may also be fewer than the cards, which then hold copies.
  const isCacheEven = layers.every(({ cache }) => !cache || cache.heads % size === 0 || size % cache.heads === 0);
  return size === 1 || (isDealtEvenly && isCacheEven);
}

function defaultBatchTokens(cardMiB: number): number {
  if (cardMiB >= 160 * 1024) return 16_384;
  return cardMiB >= 70 * 1024 ? 8192 : 2048;
}

function place({ model, contextTokens, correctionBytes }: Load, cards: Accelerator[]): Placement {
  const size = Math.max(1, cards.length);
  const batchTokens = defaultBatchTokens(largest(cards.map(({ vramMiB }) => vramMiB)));
  const layers = model.layers.map((layer) => shardOf(layer, size));
  const tokensOf = ({ window }: Cache): number =>
    Math.min(contextTokens, (window ?? Infinity) - 1 + batchesInFlight * batchTokens);
  const kvBytes =
    sum(layers.map(({ cache }) => (cache ? tokensOf(cache) * bytesPerToken(cache) : 0))) + sum(statesOf(layers));
  const buffers =
    batchTokens * ((3 * model.innerWidth) / size + 4 * model.width) * f16Bytes +
    vllmSequences * model.vocabulary * f32Bytes * samplerCopies +
    graphBytes +
    (size > 1 ? collectiveBytes : 0);
  const budget = model.weights.total / size + pagedBytes(layers, tokensOf) + corrected(buffers, correctionBytes / size);
  if (!cards.length) return { cards: [], ramBytes: budget, kvBytes };

  // One share serves all cards, so the smallest sets it. The runtime starts before vLLM begins to count.
  const smallestBytes = Math.max(1, Math.min(...cards.map(({ vramMiB }) => vramMiB))) * MiB;
  const share = Math.ceil((budget / smallestBytes) * shareSteps) / shareSteps;
  return {
    cards: cards.map((card) => ({ card, bytes: share * Math.max(1, card.vramMiB) * MiB + gpuRuntimeBytes })),
    ramBytes: 0,
    kvBytes: kvBytes * size,
    memoryShare: share,
  };
}

function shardOf({ cache, stateValues }: Layer, size: number): Layer {
  return {
    cache: cache && { ...cache, heads: Math.max(1, cache.heads / size) },
    stateValues: stateValues && stateValues / size,
  };
}

const statesOf = (layers: Layer[]): number[] =>
  layers.flatMap(({ stateValues }) => (stateValues ? [stateValues * f32Bytes] : []));

/** vLLM deals out pages of one size, to groups of equally many layers of one kind, and pads both. */
function pagedBytes(layers: Layer[], tokensOf: (cache: Cache) => number): number {
  const caches = layers.flatMap(({ cache }) => cache ?? []);
  const states = statesOf(layers);
  const kinds = [...Map.groupBy(caches, ({ window }) => window).values()];
  const counts = [...kinds, states].map(({ length }) => length).filter(Boolean);
  if (!counts.length) return 0;
  const [fewest, most] = [Math.min(...counts), largest(counts)];
  const groupSize = most < 1.5 * fewest ? most : fewest;
  const smallestPage = blockTokens * largest(caches.map(bytesPerToken));
  const page = roundUp(Math.max(smallestPage, ...states), smallestPage || 1);

  // A window seldom starts where a page does.
  const pagesOf = (cache: Cache): number =>
    Math.ceil((tokensOf(cache) * bytesPerToken(cache)) / page) + (cache.window ? 1 : 0);
  const cachePages = sum(kinds.map((kind) => roundUp(kind.length, groupSize) * largest(kind.map(pagesOf))));
  // Prefix caching keeps the previous state beside the current one.
  const statePages = 2 * roundUp(states.length, groupSize);
  const reservedPages = groupSize;
  return (cachePages + statePages + reservedPages) * page;
}
