import { join } from 'node:path';
import which from 'which';
import { type Card, type Findings, type Memory, ownMemory, sharedMemory } from './card.ts';
import { firstLine, probe, runTool, type ToolOutput } from './probe.ts';

export const nvidiaSmiArguments = [
  '--query-gpu=uuid,pci.bus_id,name,memory.total,memory.free',
  '--format=csv,noheader,nounits',
];

const rowPattern = /^(?<uuid>[\w-]+|\[N\/A\]), (?<bus>[^,]+), (?<name>.+), (?<total>[^,]+), (?<free>[^,\r\n]+)$/gm;

export function parseNvidiaSmi(output: string, ram: Memory): Card[] {
  return [...output.matchAll(rowPattern)].map(({ groups = {} }, position) => {
    const { uuid = '', bus = '', name = '', total, free } = groups;
    const card = {
      vendor: 'nvidia' as const,
      name,
      deviceId: uuid === '[N/A]' ? String(position) : uuid,
      // nvidia-smi pads the domain to eight digits, the kernel to four.
      pciAddress: bus.includes(':') ? bus.toLowerCase().replace(/^0000(?=\w{4}:)/, '') : undefined,
    };
    // GB10 and Jetson have no memory of their own to report.
    if (total === '[N/A]' || total === '[Not Supported]') {
      return { ...card, ...sharedMemory(ram, ram.totalMiB, 0), integrated: true };
    }
    if (!Number(total)) {
      const unusedBecause = `nvidia-smi gives its memory as ${String(total)}`;
      return { ...card, ...ownMemory(0, undefined), integrated: false, unusedBecause };
    }
    const freeMiB = Number.isNaN(Number(free)) ? undefined : Number(free);
    return { ...card, ...ownMemory(Number(total), freeMiB), integrated: false };
  });
}

/** WSL and older Windows drivers put it where PATH may not reach. */
async function findNvidiaSmi(root: string): Promise<string | undefined> {
  const usualPlace =
    process.platform === 'win32'
      ? join(process.env.ProgramFiles ?? 'C:\\Program Files', 'NVIDIA Corporation/NVSMI')
      : join(root, 'usr/lib/wsl/lib');
  const onPath = await which('nvidia-smi', { nothrow: true });
  return onPath ?? (await which('nvidia-smi', { nothrow: true, path: usualPlace })) ?? undefined;
}

/** `isExpected` says that there are signs of a card. `runElsewhere` stands in where nvidia-smi is not installed. */
export function nvidiaFinder(
  root: string,
  runElsewhere?: () => Promise<ToolOutput>,
): (ram: Memory, isExpected: boolean) => Promise<Findings> {
  const query = probe("NVIDIA's GPUs", async () => {
    const file = await findNvidiaSmi(root);
    const output = await (file ? runTool(file, nvidiaSmiArguments) : runElsewhere?.());
    if (!output) throw new Error("nvidia-smi was not found. Install NVIDIA's driver");
    // It also fails when only one card of several is lost, and still lists the others.
    if (output.text.match(rowPattern)) return output.text;
    throw new Error(`nvidia-smi said: ${firstLine(output.text) || 'nothing'}`);
  });
  return async (ram, isExpected) => {
    if (!isExpected && !(await findNvidiaSmi(root))) return { cards: [], notes: [] };
    const { value = '', notes } = await query();
    const cards = parseNvidiaSmi(value, ram);
    return { cards: notes.length > 0 ? cards.map((card) => ({ ...card, vramEstimated: true })) : cards, notes };
  };
}
