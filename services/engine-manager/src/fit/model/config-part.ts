import type { Layer } from './shape.ts';

/** A piece of one layer, as config.json implies it. */
export interface Part extends Layer {
  /** Shapes by GGUF name. Norms and biases are too small to matter. */
  matrices: Record<string, number[]>;
  innerWidth?: number;
  dealtCounts?: number[];
}
