import { gpu } from 'systeminformation/gpu';
import { type Card, type FindCards, type Memory, ownMemory, sharedMemory, weakIntegrated } from './card.ts';
import { intelIntegrated, isIntelIntegrated } from './intel.ts';
import { nvidiaFinder } from './nvidia.ts';
import { probe } from './probe.ts';

export interface VideoController {
  vendor: string;
  model: string;
  busAddress?: string;
  /** In MiB. For an integrated GPU, only what the firmware set aside. */
  vram: number | null;
}

// Windows does not say whether a GPU is integrated, so the name has to.
const amdDiscrete = /\b(RX|Pro|R[79] \d{3}X?|VII|Instinct|FirePro)\b(?! Vega \d+ Graphics)/i;
const amdCapableApu = /\b(8[89]0M|80[4-6]0S)\b/;
const intelDiscrete = /\bArc\b.*\b(A\d{2,3}M?|B[5-9]\d{1,2})\b|Data Center/;

/** AMD's and Intel's cards. Windows gives the size of their memory, but not how much is free. */
export function parseVideoControllers(controllers: VideoController[], ram: Memory): Card[] {
  const amd = controllers.filter(({ vendor }) => /\bAMD\b|Advanced Micro/i.test(vendor));
  const intel = controllers.filter(({ vendor }) => /Intel/i.test(vendor));
  const intelCards = intel.map((controller) => toIntelCard(controller, ram));
  return [
    amd.map((controller) => toAmdCard(controller, ram)),
    intelCards.toSorted((a, b) => Number(a.integrated) - Number(b.integrated)),
  ].flatMap((cards) => cards.map((card, position) => ({ ...card, deviceId: String(position) })));
}

function toAmdCard({ model, vram }: VideoController, ram: Memory): Omit<Card, 'deviceId'> {
  const own = ownMemory(Math.floor(vram ?? 0), undefined);
  if (amdDiscrete.test(model)) return { vendor: 'amd', name: model, ...own, integrated: false };
  // Windows lends a GPU up to half of the memory.
  const shared = sharedMemory(ram, ram.totalMiB / 2, undefined);
  return {
    vendor: 'amd',
    name: model,
    ...(shared.vramMiB > own.vramMiB ? shared : own),
    integrated: true,
    ...(!amdCapableApu.test(model) && { unusedBecause: weakIntegrated }),
  };
}

function toIntelCard({ model, vram, busAddress = '' }: VideoController, ram: Memory): Omit<Card, 'deviceId'> {
  const card = { vendor: 'intel' as const, name: model };
  if (intelDiscrete.test(model) && !isIntelIntegrated(busAddress)) {
    return { ...card, ...ownMemory(Math.floor(vram ?? 0), undefined), integrated: false };
  }
  return { ...card, ...intelIntegrated(ram, /\bArc\b/.test(model)) };
}

export function windowsFinder(): FindCards {
  // Read once, since it takes PowerShell seconds.
  const listControllers = probe(
    'The video controllers',
    async () => {
      const controllers = await gpu();
      // The library hides its errors, and Windows always has at least a basic display adapter.
      if (controllers.length === 0) throw new Error('PowerShell listed none');
      return controllers;
    },
    Infinity,
  );
  const findNvidia = nvidiaFinder('/');
  return async (ram) => {
    const { value: controllers = [], notes } = await listControllers();
    const expectsNvidia = controllers.some(({ vendor }) => /NVIDIA/i.test(vendor));
    const nvidia = await findNvidia(ram, expectsNvidia);
    return { cards: [...nvidia.cards, ...parseVideoControllers(controllers, ram)], notes: [...notes, ...nvidia.notes] };
  };
}
