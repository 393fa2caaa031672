import type { Fit, Instance } from '@orchestrator/proto';
import type { Room } from '../fit/index.ts';

export interface Resident extends Pick<Instance, 'backend' | 'gpus' | 'ramMiB'> {
  busy: boolean;
  lastUsedAt: number;
}

const ranks = { fits: 0, needs_tensor_parallel: 0, partial_offload: 1, too_big: 2 };

/**
 * The memory that would be free without the `gone` among our models. What is measured is not enough: mapped weights
 * count as free, and an engine may take its memory only when it is used.
 */
export function roomWithout(hardware: Room, residents: Resident[], gone: Resident[], limitMiB = Infinity): Room {
  const free = (measured: number, total: number, share: (resident: Resident) => number): number => {
    const sum = (some: Resident[]): number => some.reduce((mib, resident) => mib + share(resident), 0);
    return Math.max(0, Math.min(measured + sum(gone), Math.min(total, limitMiB) - sum(residents) + sum(gone)));
  };
  const onCard = ({ gpus }: Resident, index: number): number => gpus.find((gpu) => gpu.index === index)?.mib ?? 0;
  const inRam = (resident: Resident): number =>
    hardware.gpus.reduce((mib, { unified, index }) => mib + (unified ? onCard(resident, index) : 0), resident.ramMiB);
  return {
    ramMiB: hardware.ramMiB,
    ramFreeMiB: free(hardware.ramFreeMiB, hardware.ramMiB, inRam),
    gpus: hardware.gpus.map((gpu) => ({
      ...gpu,
      freeMiB: free(gpu.freeMiB, gpu.vramMiB, (resident) => onCard(resident, gpu.index)),
    })),
  };
}

/**
 * The fewest of our models to unload so that another runs as well as it could alone: idle ones before busy ones,
 * and the least recently used first. None, if it is too big even then.
 */
export function makeRoom(
  residents: Resident[],
  judgeWithout: (gone: Resident[]) => Fit,
): { fit: Fit; gone: Resident[] } {
  const alone = judgeWithout(residents);
  if (alone.verdict === 'too_big' || residents.length === 0) return { fit: alone, gone: [] };
  const mostWantedFirst = residents.toSorted((a, b) => Number(b.busy) - Number(a.busy) || b.lastUsedAt - a.lastUsedAt);
  let plan = { fit: alone, gone: residents };
  for (const resident of mostWantedFirst) {
    const gone = plan.gone.filter((other) => other !== resident);
    const fit = judgeWithout(gone);
    if (ranks[fit.verdict] <= ranks[alone.verdict] && (fit.gpuLayers ?? 0) >= (alone.gpuLayers ?? 0))
      plan = { fit, gone };
  }
  return plan;
}
