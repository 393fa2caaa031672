import { freemem } from 'node:os';
import { type Accelerator, type Hardware, type IntelDocker, MiB } from '@orchestrator/proto';

export interface MachineReading {
  /** `memoryTotal` comes from the driver. `vram` may be only the size of a PCI window. Both are in MiB. */
  controllers: { vendor: string; model: string; vram: number | null; vramDynamic: boolean; memoryTotal?: number }[];
  canListGpus: boolean;
  ramBytes: number;
  cpuCount: number;
  daemon: IntelDocker['daemon'];
  imageRefs: string[];
}

const vendors = {
  nvidia: { pattern: /nvidia/i, backend: 'cuda' },
  amd: { pattern: /\bamd\b|advanced micro/i, backend: 'rocm' },
  intel: { pattern: /intel/i, backend: 'intel-xpu' },
  apple: { pattern: /apple/i, backend: 'metal' },
} as const;

const intelImage = /^intel\/(llm-scaler-vllm:|vllm:.*xpu)/;

export function describeHardware(machine: MachineReading): Hardware {
  const accelerators = machine.controllers
    .flatMap(toAccelerator)
    .map((found, index) => ({ index, deviceId: String(index), freeMiB: found.vramMiB, unified: false, ...found }));
  const [largest] = accelerators.toSorted((a, b) => b.vramMiB - a.vramMiB);
  const gpus = accelerators.filter(({ vendor }) => vendor === largest?.vendor);
  const images = machine.imageRefs.filter((ref) => intelImage.test(ref)).map((ref) => ({ ref }));
  return {
    accelerators,
    gpus,
    primaryBackend: largest ? vendors[largest.vendor].backend : 'cpu',
    vramMiB: largest?.vramMiB ?? 0,
    totalVramMiB: gpus.reduce((sum, { vramMiB }) => sum + vramMiB, 0),
    deviceCount: gpus.length,
    ramMiB: Math.round(machine.ramBytes / MiB),
    ramFreeMiB: Math.round(freemem() / MiB),
    cpuCount: machine.cpuCount,
    constrained: !largest,
    notes: notesOn(accelerators, machine.canListGpus),
    intelDocker: { available: images.length > 0, daemon: machine.daemon, images },
    preferredRuntime: largest?.vendor === 'intel' && images.length > 0 ? 'docker' : 'host',
  };
}

/** Display adapters that no engine can use, such as a server's BMC, are left out. */
function toAccelerator(
  controller: MachineReading['controllers'][number],
): Pick<Accelerator, 'vendor' | 'name' | 'vramMiB' | 'vramEstimated'>[] {
  const { model, vram, vramDynamic, memoryTotal } = controller;
  const names = Object.keys(vendors) as Accelerator['vendor'][];
  const vendor = names.find((name) => vendors[name].pattern.test(`${controller.vendor} ${model}`));
  if (!vendor) return [];
  const guess = vramDynamic ? 0 : (vram ?? 0);
  return [
    { vendor, name: model, vramMiB: Math.round(memoryTotal || guess), vramEstimated: !memoryTotal && !vramDynamic },
  ];
}

function notesOn(accelerators: Accelerator[], canListGpus: boolean): string[] {
  if (accelerators.length > 0) {
    return accelerators
      .filter(({ vramEstimated }) => vramEstimated)
      .map(({ name }) => `The driver did not report the memory of ${name}, so the figure may be far off.`);
  }
  if (canListGpus) return ['No GPU was found. Models will run on the CPU.'];
  return ['GPUs could not be listed, because lspci is missing. Install pciutils; a container cannot list them.'];
}
