import { type Card, type Memory, ownMemory, sharedMemory, toMiB, weakIntegrated } from './card.ts';
import { listFolder, readNumber, readText } from './kernel-files.ts';
import type { PciGpu } from './pci.ts';
import type { XpuDevice } from './xpu-smi.ts';

/** By PCI product id, since the mainline drivers do not put the size of the memory in sysfs. */
const knownCards: Partial<Record<string, { name: string; sizeGiB: number }>> = {
  '56a1': { name: 'Intel Arc A750', sizeGiB: 8 },
  '56a5': { name: 'Intel Arc A380', sizeGiB: 6 },
  e20b: { name: 'Intel Arc B580', sizeGiB: 12 },
  e20c: { name: 'Intel Arc B570', sizeGiB: 10 },
  e211: { name: 'Intel Arc Pro B60', sizeGiB: 24 },
  e212: { name: 'Intel Arc Pro B50', sizeGiB: 16 },
  e223: { name: 'Intel Arc Pro B70', sizeGiB: 32 },
};

/** The Arc graphics of Meteor Lake, Arrow Lake-H and Lunar Lake, for where there is no list of names. */
const capableIntegrated = ['7d55', '7d51', '64a0'];

export const isIntelIntegrated = (pciAddress: string): boolean => /^(0000:)?00:02\.0$/.test(pciAddress);

/** Intel's drivers let an integrated GPU have about half of the memory. */
export function intelIntegrated(ram: Memory, isCapable: boolean): Omit<Card, 'vendor' | 'name' | 'deviceId'> {
  const memory = sharedMemory(ram, ram.totalMiB / 2, undefined);
  return { ...memory, integrated: true, ...(!isCapable && { unusedBecause: weakIntegrated }) };
}

export async function readIntelCards(gpus: PciGpu[], reported: XpuDevice[], ram: Memory): Promise<Card[]> {
  // By default, Level Zero numbers discrete cards before an integrated one.
  const driven = gpus
    .filter(({ driver }) => driver === 'i915' || driver === 'xe')
    .toSorted((a, b) => Number(isIntelIntegrated(a.address)) - Number(isIntelIntegrated(b.address)));
  return Promise.all(
    driven.map(async (gpu, position): Promise<Card> => {
      const known = knownCards[gpu.productId];
      const name = known?.name ?? gpu.name;
      const card = { vendor: 'intel' as const, name, deviceId: String(position), pciAddress: gpu.address };
      if (isIntelIntegrated(gpu.address)) {
        return { ...card, ...intelIntegrated(ram, capableIntegrated.includes(gpu.productId) || /\bArc\b/.test(name)) };
      }
      const fromTool = reported.find(({ pciAddress }) => pciAddress === gpu.address);
      const { totalMiB, freeMiB } = fromTool ?? (await readDriverMemory(gpu));
      const sizeMiB = totalMiB || (known ? known.sizeGiB * 1024 : await readWindowMiB(gpu));
      const unknown = !sizeMiB && { unusedBecause: 'the size of its memory is unknown. Install xpu-smi' };
      return { ...card, ...ownMemory(sizeMiB, freeMiB), integrated: false, ...unknown };
    }),
  );
}

/** Only some builds of i915 (`lmem`) and of xe (`tile`) have these files. */
async function readDriverMemory({ folder }: PciGpu): Promise<{ totalMiB: number; freeMiB: number | undefined }> {
  const node = (await listFolder(folder, 'drm')).find((name) => name.startsWith('card')) ?? '';
  const tiles = (await listFolder(folder)).filter((name) => /^tile\d+$/.test(name));
  const [free, total, ...tileSizes] = await Promise.all([
    readNumber(folder, 'drm', node, 'lmem_avail_bytes'),
    readNumber(folder, 'drm', node, 'lmem_total_bytes'),
    ...tiles.map((tile) => readNumber(folder, tile, 'physical_vram_size_bytes')),
  ]);
  return {
    totalMiB: toMiB(total ?? tileSizes.reduce<number>((sum, size = 0) => sum + size, 0)),
    freeMiB: free === undefined ? undefined : toMiB(free),
  };
}

/** With Resizable BAR, the third PCI region is the memory rounded up to a power of two. Without, it is 256 MiB. */
async function readWindowMiB({ folder }: PciGpu): Promise<number> {
  const [start = '0', end = '0'] = (await readText(folder, 'resource'))?.split('\n')[2]?.split(' ') ?? [];
  const sizeMiB = toMiB(Number(end) - Number(start) + 1);
  return sizeMiB > 256 ? sizeMiB : 0;
}
