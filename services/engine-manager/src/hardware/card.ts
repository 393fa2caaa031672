import { type Accelerator, MiB } from '@orchestrator/proto';

export interface Memory {
  totalMiB: number;
  freeMiB: number;
}

/** `vramEstimated` is set when either the total or the free memory did not come from the driver. */
export interface Card extends Omit<Accelerator, 'index'> {
  /** Part of the processor. It need not be `unified`: firmware can set memory aside for it. */
  integrated: boolean;
  /** Why models are not put on it. */
  unusedBecause?: string;
}

export interface Findings {
  cards: Card[];
  notes: string[];
}

export type FindCards = (ram: Memory) => Promise<Findings>;

type CardMemory = Pick<Card, 'vramMiB' | 'freeMiB' | 'unified' | 'vramEstimated'>;

export const toMiB = (bytes: number): number => Math.floor(bytes / MiB);

export const weakIntegrated = 'it is an integrated GPU that is not known to run models well';

export function ownMemory(totalMiB: number, freeMiB: number | undefined): CardMemory {
  return { vramMiB: totalMiB, freeMiB: freeMiB ?? totalMiB, unified: false, vramEstimated: freeMiB === undefined };
}

/** For a GPU that may take up to `limitMiB` of the computer's memory. */
export function sharedMemory(ram: Memory, limitMiB: number, usedMiB: number | undefined): CardMemory {
  const vramMiB = Math.floor(Math.min(limitMiB, ram.totalMiB));
  const freeMiB = Math.max(0, Math.min(vramMiB - (usedMiB ?? 0), ram.freeMiB));
  return { vramMiB, freeMiB, unified: true, vramEstimated: usedMiB === undefined };
}
