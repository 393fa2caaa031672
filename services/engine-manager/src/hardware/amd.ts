import { type Card, type Memory, ownMemory, sharedMemory, toMiB, weakIntegrated } from './card.ts';
import { listFolder, parseCounters, readNumber, readText } from './kernel-files.ts';
import type { PciGpu } from './pci.ts';

/** By PCI product id, the APUs that ROCm runs models on. */
const capableApus: Partial<Record<string, string>> = {
  '150e': 'AMD Radeon 880M / 890M',
  '1586': 'AMD Radeon 8050S / 8060S',
};

const apuTargets = /^gfx(902|909|90c|1013|103[3567]|1103|115\d)$/;

/** amdgpu offers these only for a board with memory chips of its own. */
const boardFiles = ['mem_info_vram_vendor', 'board_info', 'mem_busy_percent'];

export interface KfdNode {
  pciAddress: string;
  target: string;
}

/** A node without SIMD units is a CPU. */
export function parseKfdNode(properties: string): KfdNode | undefined {
  const { simd_count, domain = 0, location_id = 0, gfx_target_version: version = 0 } = parseCounters(properties);
  if (!simd_count) return undefined;
  const hex = (value: number, digits = 1): string => value.toString(16).padStart(digits, '0');
  const [bus, slot] = [location_id >> 8, (location_id >> 3) & 0x1f];
  return {
    pciAddress: `${hex(domain, 4)}:${hex(bus, 2)}:${hex(slot, 2)}.${hex(location_id & 7)}`,
    target: `gfx${String(Math.floor(version / 10_000))}${hex(Math.floor(version / 100) % 100)}${hex(version % 100)}`,
  };
}

/** In the order in which ROCm numbers them. A container that was given no GPU may not read them. */
export async function listKfdNodes(root: string): Promise<KfdNode[]> {
  const nodes = 'sys/class/kfd/kfd/topology/nodes';
  const texts = await Promise.all((await listFolder(root, nodes)).map((n) => readText(root, nodes, n, 'properties')));
  return texts.flatMap((text) => parseKfdNode(text ?? '') ?? []);
}

export async function readAmdCards(gpus: PciGpu[], nodes: KfdNode[], ram: Memory): Promise<Card[]> {
  const driven = gpus.filter(({ driver }) => driver === 'amdgpu');
  const cards = await Promise.all(driven.map((gpu, position) => readCard(gpu, position, nodes, ram)));
  return cards.filter((card) => card !== undefined);
}

async function readCard(gpu: PciGpu, position: number, nodes: KfdNode[], ram: Memory): Promise<Card | undefined> {
  const [files, productName, vram, gtt] = await Promise.all([
    listFolder(gpu.folder),
    readText(gpu.folder, 'product_name'),
    readPool(gpu, 'vram'),
    readPool(gpu, 'gtt'),
  ]);
  if (!vram) return undefined;
  const ordinal = nodes.findIndex(({ pciAddress }) => pciAddress === gpu.address);
  const capableApu = capableApus[gpu.productId];
  const integrated =
    capableApu !== undefined ||
    apuTargets.test(nodes[ordinal]?.target ?? '') ||
    !boardFiles.some((file) => files.includes(file));
  // On an APU, ROCm allocates from the larger of two pools: what the firmware set aside, or GTT, which is RAM.
  const shared = integrated && gtt ? sharedMemory(ram, gtt.totalMiB, gtt.totalMiB - gtt.freeMiB) : undefined;
  return {
    vendor: 'amd',
    name: productName || (capableApu ?? gpu.name),
    deviceId: String(ordinal < 0 ? position : ordinal),
    pciAddress: gpu.address,
    ...(shared && shared.vramMiB > vram.totalMiB ? shared : ownMemory(vram.totalMiB, vram.freeMiB)),
    integrated,
    ...(nodes.length > 0 && ordinal < 0 && { unusedBecause: 'the kernel does not offer it to ROCm' }),
    ...(integrated && !capableApu && { unusedBecause: weakIntegrated }),
  };
}

async function readPool({ folder }: PciGpu, pool: 'vram' | 'gtt'): Promise<Memory | undefined> {
  const [total, used] = await Promise.all(
    ['total', 'used'].map((end) => readNumber(folder, `mem_info_${pool}_${end}`)),
  );
  if (total === undefined || used === undefined) return undefined;
  return { totalMiB: toMiB(total), freeMiB: toMiB(Math.max(0, total - used)) };
}
