import type { Accelerator } from '@orchestrator/proto';
import { MiB } from '../arithmetic.ts';
import type { Model } from '../model/model.ts';

/** What a GPU's runtime takes from a card before anything is loaded. No engine's log shows it. */
export const gpuRuntimeBytes = 512 * MiB;

export interface Load {
  model: Model;
  contextTokens: number;
  correctionBytes: number;
}

/** Where a load's bytes would go. */
export interface Placement {
  cards: { card: Accelerator; bytes: number }[];
  ramBytes: number;
  kvBytes: number;
  gpuLayers?: number;
  memoryShare?: number;
}

export interface Engine {
  name: string;
  needsGpu: boolean;
  canUse(card: Accelerator): boolean;
  canSplit(model: Model, cardCount: number): boolean;
  /** The whole model on these cards, or in RAM if there are none. */
  place(load: Load, cards: Accelerator[]): Placement;
  /** Only the last `gpuLayers` on the cards, counting the output as a layer. */
  placePartly?: (load: Load, cards: Accelerator[], gpuLayers: number) => Placement;
}

/** A correction may shrink the buffers, but never what the metadata proves. */
export const corrected = (bufferBytes: number, correctionBytes: number): number =>
  Math.max(0, bufferBytes + correctionBytes);
