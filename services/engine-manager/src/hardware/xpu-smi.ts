import which from 'which';
import * as z from 'zod';
import { toMiB } from './card.ts';
import { firstLine, type Outcome, probe, runTool } from './probe.ts';

export interface XpuDevice {
  pciAddress: string;
  totalMiB: number;
  freeMiB: number | undefined;
}

/** Version 1 prints the sizes as strings, version 2 the total as a number. */
const deviceSchema = z.object({
  pci_bdf_address: z.string(),
  memory_physical_size_byte: z.coerce.number().positive(),
  memory_free_size_byte: z.coerce.number().optional().catch(undefined),
});

export function parseXpuSmi(output: string): XpuDevice {
  if (!output.trimStart().startsWith('{')) throw new Error(firstLine(output) || 'it printed nothing');
  const json: unknown = JSON.parse(output);
  const { data } = deviceSchema.safeParse(json);
  if (!data) throw new Error(z.object({ error: z.string() }).safeParse(json).data?.error ?? 'it gave no memory size');
  const free = data.memory_free_size_byte;
  return {
    pciAddress: data.pci_bdf_address.toLowerCase(),
    totalMiB: toMiB(data.memory_physical_size_byte),
    // It prints 0 when it cannot read the figure.
    freeMiB: free ? toMiB(free) : undefined,
  };
}

/** Asks about the cards at the given PCI addresses, if xpu-smi is installed. */
export function xpuSmiReader(): (addresses: string[]) => Promise<{ devices: XpuDevice[]; notes: string[] }> {
  const probes = new Map<string, () => Promise<Outcome<XpuDevice>>>();
  const ask = (address: string): Promise<Outcome<XpuDevice>> => {
    const read = async (): Promise<XpuDevice> =>
      parseXpuSmi((await runTool('xpu-smi', ['discovery', '-d', address, '-j'])).text);
    const query = probes.get(address) ?? probe(`xpu-smi's report on ${address}`, read);
    probes.set(address, query);
    return query();
  };
  return async (addresses) => {
    const isInstalled = addresses.length > 0 && (await which('xpu-smi', { nothrow: true }));
    const outcomes = isInstalled ? await Promise.all(addresses.map(ask)) : [];
    return {
      devices: outcomes.flatMap(({ value, notes }) =>
        value ? [notes.length > 0 ? { ...value, freeMiB: undefined } : value] : [],
      ),
      notes: outcomes.flatMap(({ notes }) => notes),
    };
  };
}
