import { f16Bytes } from '../arithmetic.ts';

export interface Cache {
  /** One for latent attention, whose heads share an entry. */
  heads: number;
  /** Key and value together, for one token. */
  valuesPerHead: number;
  /** How far back the layer looks, if not all the way. */
  window?: number;
}

/** What a layer remembers of a sequence. A layer that reads another's cache remembers nothing. */
export interface Layer {
  cache?: Cache;
  /** The size of a recurrent state, which does not grow with the context. */
  stateValues?: number;
}

/** A model's dimensions, whichever file they came from. */
export interface Shape {
  layers: Layer[];
  trainedContext: number;
  width: number;
  vocabulary: number;
  /** The widest that one token gets inside a layer. */
  innerWidth: number;
  /** Of the embeddings that some models feed to each layer, over all layers. */
  layerInputWidth: number;
  /** The counts that tensor parallelism deals out evenly: heads and feed-forward widths. */
  dealtCounts: number[];
  /** llama.cpp caches the whole context for a model that gives every layer the same window. */
  llamaCppIgnoresWindow: boolean;
}

/** Named and ordered as in a GGUF: the row length comes first. */
export interface Tensor {
  name: string;
  shape: number[];
  bytes: number;
}

export const bytesPerToken = ({ heads, valuesPerHead }: Cache): number => heads * valuesPerHead * f16Bytes;

/** The last inputs of the convolution, and the state proper. Mamba, Mamba2 and gated delta nets all have this form. */
export function stateSpaceValues(sizes: { kernel: number; inner: number; state: number; groups: number }): number {
  const { kernel, inner, state, groups } = sizes;
  return Math.max(0, kernel - 1) * (inner + 2 * groups * state) + inner * state;
}

export function blockOf({ name }: Tensor): number | undefined {
  const block = /^blk\.(\d+)\./.exec(name)?.[1];
  return block === undefined ? undefined : Number(block);
}

export const isTied = (tensors: Tensor[]): boolean => !tensors.some(({ name }) => name === 'output.weight');
