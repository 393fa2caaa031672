import type { EngineKind, Hardware } from '@orchestrator/proto';

export interface Wish {
  engine: EngineKind;
  contextTokens?: number;
  /** True spreads over as many cards as can be used, false keeps to one. Absent, as few as will do. */
  useAllGpus?: boolean;
  /** A GGUF name, such as Q4_K_M, to ask about another quantisation of the same model. */
  quantization?: string;
  /** The size of that quantisation, where it is known. */
  weightsMiB?: number;
  /** What a real load took beyond the uncorrected estimate. */
  correctionMiB?: number;
}

export type Room = Pick<Hardware, 'gpus' | 'ramMiB' | 'ramFreeMiB'>;
