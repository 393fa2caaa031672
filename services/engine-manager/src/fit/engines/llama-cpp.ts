import type { Accelerator } from '@orchestrator/proto';
import { f16Bytes, f32Bytes, indices, largest, MiB, roundUp, sum } from '../arithmetic.ts';
import { bytesPerToken, type Layer } from '../model/shape.ts';
import { corrected, type Engine, gpuRuntimeBytes, type Load, type Placement } from './engine.ts';

/** llama.cpp's defaults. */
const batchTokens = 512;
const cellPadding = 256;
const pipelineCopies = 4;

/** The allocator may leave a gap below the logits. At long contexts it is from nothing to about twice this. */
const gapBytes = 32 * MiB;

export const llamaCpp: Engine = {
  name: 'llama.cpp',
  needsGpu: false,
  canUse: () => true,
  canSplit: (model, cardCount) => cardCount <= model.layers.length + 1,
  place: (load, cards) => place(load, cards, load.model.layers.length + 1),
  placePartly: (load, cards, gpuLayers) => ({ ...place(load, cards, gpuLayers), gpuLayers }),
};

function cellsOf({ model, contextTokens }: Load, { cache }: Layer): number {
  const window = model.llamaCppIgnoresWindow ? undefined : cache?.window;
  return cache ? roundUp(Math.min(contextTokens, (window ?? Infinity) + batchTokens), cellPadding) : 0;
}

function memoryOf(load: Load, layer: Layer): number {
  const cacheBytes = layer.cache ? cellsOf(load, layer) * bytesPerToken(layer.cache) : 0;
  return cacheBytes + (layer.stateValues ?? 0) * f32Bytes;
}

const batchOf = (valuesPerToken: number): number => batchTokens * valuesPerToken * f32Bytes;

/** Caches of one size share an attention mask. */
function maskValues(load: Load): number {
  return batchTokens * sum([...new Set(load.model.layers.map((layer) => cellsOf(load, layer)))]);
}

/** One buffer serves a whole batch, so its size is that of the larger of two peaks: in a layer, or at the logits. */
function layerPeak(load: Load, inputCopies: number): number {
  const { innerWidth, width } = load.model;
  return batchOf(3 * innerWidth + 3 * width) + maskValues(load) * (inputCopies * f32Bytes + f16Bytes);
}

function logitsPeak(load: Load): number {
  const { vocabulary, width, layerInputWidth } = load.model;
  // Inputs for each layer are held to the end, and the logits cannot reuse the mask's space below them.
  const maskBytes = maskValues(load) * f32Bytes;
  const held = layerInputWidth ? batchOf(layerInputWidth) + maskBytes : Math.min(maskBytes, gapBytes);
  return batchOf(vocabulary + 2 * width) + held;
}

function place(load: Load, cards: Accelerator[], gpuLayers: number): Placement {
  const { model, correctionBytes } = load;
  const { weights } = model;
  const memories = model.layers.map((layer) => memoryOf(load, layer));
  const kvBytes = sum(memories);
  const resultBytes = model.vocabulary * f32Bytes;
  if (!cards.length) {
    const buffers = Math.max(layerPeak(load, 1), logitsPeak(load)) + resultBytes;
    return { cards: [], ramBytes: weights.total + kvBytes + corrected(buffers, correctionBytes), kvBytes };
  }

  const layerBytes = [...weights.blocks.map((bytes, index) => bytes + (memories[index] ?? 0)), weights.output];
  const inRam = layerBytes.slice(0, layerBytes.length - gpuLayers);
  const shares = splitByFreeMemory(layerBytes.slice(inRam.length), cards);
  const outputCard = shares.findLastIndex((share) => share.length > 0);
  const inputCopies = cards.length > 1 && !inRam.length ? pipelineCopies : 1;
  // While it reads a prompt, the first card also computes the layers left in RAM, borrowing a tensor at a time.
  const borrowed = inRam.length ? weights.largestInBlock + largest(memories) : 0;
  const buffersOn = (card: Accelerator, index: number): number => {
    const inLayer = layerPeak(load, inputCopies) + (index === 0 ? borrowed : 0);
    if (index !== outputCard) return inLayer;
    // Metal maps the file. Any other GPU needs its own copy of an embedding that is also the output.
    return Math.max(inLayer, logitsPeak(load)) + (card.vendor === 'apple' ? 0 : weights.tied);
  };
  const staging = inputCopies * (batchOf(2 * model.width) + maskValues(load) * f32Bytes);
  return {
    cards: cards.map((card, index) => ({
      card,
      bytes:
        sum(shares[index] ?? []) + corrected(gpuRuntimeBytes + buffersOn(card, index), correctionBytes / cards.length),
    })),
    ramBytes: weights.input + sum(inRam) + staging + resultBytes,
    kvBytes,
  };
}

/** As llama.cpp does without --tensor-split: by the number of layers, whatever their sizes. */
function splitByFreeMemory(layerBytes: number[], cards: Accelerator[]): number[][] {
  const free = cards.map(({ freeMiB }) => Math.max(1, freeMiB));
  const boundary = (index: number): number => Math.ceil((layerBytes.length * sum(free.slice(0, index))) / sum(free));
  return indices(cards.length).map((index) => layerBytes.slice(boundary(index), boundary(index + 1)));
}
