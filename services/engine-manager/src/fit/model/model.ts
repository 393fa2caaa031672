import { type ModelMetadata, OrchestratorError } from '@orchestrator/proto';
import { MiB, product, sum } from '../arithmetic.ts';
import type { Wish } from '../wish.ts';
import { configFacts } from './config-facts.ts';
import { dtypeBits, storedBits } from './config-precision.ts';
import { configShape } from './config-shape.ts';
import { ggufShape } from './gguf-shape.ts';
import type { Mix } from './quantization-mixes.ts';
import { mixNamed, quantize } from './quantize.ts';
import { blockOf, isTied, type Shape, type Tensor } from './shape.ts';

/** In bytes, grouped as llama.cpp places them. */
interface Weights {
  total: number;
  /** The embeddings. */
  input: number;
  blocks: number[];
  output: number;
  /** Of the embedding that also serves as the output. 0 if none does. */
  tied: number;
  largestInBlock: number;
}

export interface Model extends Shape {
  weights: Weights;
}

interface Described {
  shape: Shape;
  tensors: Tensor[];
}

type Source<Name> = Extract<ModelMetadata, { source: Name }>;

const bytesOf = (tensors: Tensor[]): number => sum(tensors.map(({ bytes }) => bytes));

export function modelOf(metadata: ModelMetadata, wish: Wish): Model {
  const mix = wishedMix(wish);
  const { shape, tensors } = metadata.source === 'gguf' ? fromGguf(metadata, mix) : fromConfig(metadata, mix, wish);
  const sized = wish.weightsMiB === undefined ? tensors : scaled(tensors, wish.weightsMiB * MiB);
  return { ...shape, weights: grouped(sized, shape.layers.length) };
}

function wishedMix({ quantization, weightsMiB }: Wish): Mix | undefined {
  if (quantization === undefined) return undefined;
  const mix = mixNamed(quantization);
  if (mix || weightsMiB !== undefined) return mix;
  throw new OrchestratorError(
    'invalid_input',
    `"${quantization}" is not a known GGUF quantisation.`,
    'Use a name such as Q4_K_M, Q8_0 or F16.',
  );
}

function fromGguf({ keys, tensors }: Source<'gguf'>, mix: Mix | undefined): Described {
  const isAnother = mix && mix.fileType !== keys['general.file_type'];
  return { shape: ggufShape(keys, tensors), tensors: isAnother ? quantize(tensors, mix) : tensors };
}

function fromConfig({ config, weightsBytes }: Source<'config'>, mix: Mix | undefined, wish: Wish): Described {
  const facts = configFacts(config);
  const { shape, matrices } = configShape(facts);
  const counted = (bitsOf: (name: string) => number): Tensor[] =>
    matrices.map((matrix) => ({ ...matrix, bytes: (product(matrix.shape) * bitsOf(matrix.name)) / 8 }));
  // A GGUF leaves the vision encoder to a file of its own.
  const withoutVision = counted(() => 16).filter(({ name }) => !name.startsWith('v.'));
  if (mix) return { shape, tensors: quantize(withoutVision, mix) };

  const bitsOf = storedBits(facts.text);
  if (!bitsOf && !weightsBytes && !wish.weightsMiB) throw facts.text.unusable('quantization_config.bits');
  const stored = counted(bitsOf ?? (() => 16));
  const onDisk = weightsBytes || bytesOf(stored);
  if (wish.engine !== 'vllm' || dtypeBits(facts.text) === 16) return { shape, tensors: scaled(stored, onDisk) };
  // vLLM narrows 32-bit weights to 16 as it loads them. Some files are narrow already, whatever their config says.
  const narrowed = counted((name) => Math.min(16, bitsOf?.(name) ?? 16));
  return { shape, tensors: scaled(narrowed, Math.max(onDisk / 2, Math.min(onDisk, bytesOf(narrowed)))) };
}

function scaled(tensors: Tensor[], totalBytes: number): Tensor[] {
  const factor = totalBytes / (bytesOf(tensors) || 1);
  return tensors.map((tensor) => ({ ...tensor, bytes: tensor.bytes * factor }));
}

function grouped(tensors: Tensor[], blockCount: number): Weights {
  const blocks = new Array<number>(blockCount).fill(0);
  const weights = { total: bytesOf(tensors), input: 0, blocks, output: 0, tied: 0, largestInBlock: 0 };
  for (const tensor of tensors) {
    const block = blockOf(tensor) ?? blockCount;
    if (block < blockCount) {
      blocks[block] = (blocks[block] ?? 0) + tensor.bytes;
      weights.largestInBlock = Math.max(weights.largestInBlock, tensor.bytes);
    } else if (/^(per_layer_token|token|position)_embd\./.test(tensor.name)) weights.input += tensor.bytes;
    else weights.output += tensor.bytes;
    if (tensor.name === 'token_embd.weight' && isTied(tensors)) weights.tied = tensor.bytes;
  }
  return weights;
}
