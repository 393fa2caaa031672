import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listKfdNodes, readAmdCards } from './amd.ts';
import type { FindCards } from './card.ts';
import { isIntelIntegrated, readIntelCards } from './intel.ts';
import { siblingRunner } from './nvidia-sibling.ts';
import { nvidiaFinder } from './nvidia.ts';
import { explainSilence, listPciGpus, type PciGpu } from './pci.ts';
import { inventoryFreshForMs, probe } from './probe.ts';
import { xpuSmiReader } from './xpu-smi.ts';

const isWslGpu = ({ vendor, productId }: PciGpu): boolean => vendor === 'Microsoft' && productId === '008e';

export function linuxFinder(root: string, inContainer: boolean): FindCards {
  const readInventory = probe(
    'The PCI bus',
    () => Promise.all([listPciGpus(root), listKfdNodes(root)]),
    inventoryFreshForMs,
  );
  const findNvidia = nvidiaFinder(root, inContainer ? siblingRunner(root) : undefined);
  const askXpuSmi = xpuSmiReader();
  const isJetson = existsSync(join(root, 'sys/module/nvgpu'));

  return async (ram) => {
    const inventory = await readInventory();
    const [gpus = [], kfdNodes = []] = inventory.value ?? [];
    const inWsl = gpus.some(isWslGpu);
    const expectsNvidia = isJetson || (inWsl && inContainer) || gpus.some(({ driver }) => driver === 'nvidia');
    const intelDiscrete = gpus.filter(({ vendor, address }) => vendor === 'Intel' && !isIntelIntegrated(address));
    const [nvidia, amd, xpu] = await Promise.all([
      findNvidia(ram, expectsNvidia),
      readAmdCards(gpus, kfdNodes, ram),
      askXpuSmi(intelDiscrete.map(({ address }) => address)),
    ]);
    const cards = [...nvidia.cards, ...amd, ...(await readIntelCards(gpus, xpu.devices, ram))];
    const silent = gpus.filter(
      ({ vendor, address }) => vendor !== 'Microsoft' && !cards.some(({ pciAddress }) => pciAddress === address),
    );
    const notes = [...inventory.notes, ...silent.map(explainSilence), ...nvidia.notes, ...xpu.notes];
    if (inWsl && cards.length === 0) notes.push("Under WSL, only NVIDIA's GPUs can be found.");
    return { cards, notes };
  };
}
