import type { Accelerator, Hardware, IntelDocker } from '@orchestrator/proto';
import type { Card, Findings, Memory } from './card.ts';

export interface MachineReading extends Findings {
  ram: Memory;
  cpuCount: number;
  intelDocker: IntelDocker;
}

const backends = { nvidia: 'cuda', amd: 'rocm', intel: 'intel-xpu', apple: 'metal' } as const;

export function describeHardware({ cards, notes, ram, cpuCount, intelDocker }: MachineReading): Hardware {
  // A discrete card is faster than an integrated GPU, however much memory that one may borrow.
  const usable = cards.filter(({ unusedBecause }) => !unusedBecause);
  const [best] = usable.toSorted((a, b) => Number(a.integrated) - Number(b.integrated) || b.vramMiB - a.vramMiB);
  const chosen = usable.filter(({ vendor, integrated }) => vendor === best?.vendor && integrated === best.integrated);
  const gpus = chosen.map((card) => toAccelerator(card, cards.indexOf(card)));
  return {
    accelerators: cards.map(toAccelerator),
    gpus,
    primaryBackend: best ? backends[best.vendor] : 'cpu',
    vramMiB: best?.vramMiB ?? 0,
    totalVramMiB: gpus.reduce((sum, { vramMiB }) => sum + vramMiB, 0),
    deviceCount: gpus.length,
    ramMiB: ram.totalMiB,
    ramFreeMiB: ram.freeMiB,
    cpuCount,
    constrained: !best,
    notes: [...notes, ...notesOn(cards, chosen, notes.length > 0)],
    intelDocker,
    preferredRuntime: best?.vendor === 'intel' && intelDocker.available ? 'docker' : 'host',
  };
}

function toAccelerator(card: Card, index: number): Accelerator {
  const { vendor, name, deviceId, pciAddress, vramMiB, freeMiB, unified, vramEstimated } = card;
  return { index, vendor, name, deviceId, pciAddress, vramMiB, freeMiB, unified, vramEstimated };
}

function notesOn(cards: Card[], chosen: Card[], hadTrouble: boolean): string[] {
  // Nearly every computer with a graphics card also has an idle integrated GPU, which is not worth a note.
  const unused = cards.flatMap(({ name, integrated, unusedBecause }) =>
    unusedBecause && !(integrated && chosen.length > 0) ? [`${name} is not used: ${unusedBecause}.`] : [],
  );
  const estimated = chosen
    .filter(({ vramEstimated }) => vramEstimated)
    .map(({ name }) => `The driver did not say how much memory ${name} has free, so its figures are estimates.`);
  if (chosen.length > 0) return [...new Set([...unused, ...estimated])];
  const foundNothing = cards.length === 0 && !hadTrouble;
  return [...unused, `${foundNothing ? 'No GPU was found. ' : ''}Models will run on the CPU.`];
}
