import type { Vendor } from '@orchestrator/proto';
import { type Finding, ok, warning } from '../findings.ts';

/** From the Engine API's `GET /info`. */
export interface DockerInfo {
  ServerVersion: string;
  OperatingSystem: string;
  OSType: string;
  KernelVersion: string;
  Runtimes?: Record<string, unknown> | null;
}

export interface DockerHost {
  platform: NodeJS.Platform;
  vendors: Vendor[];
  /** Docker looks for this program, and with it needs no runtime named `nvidia`. */
  hasNvidiaHook: boolean;
  hasKfd: boolean;
  hasRenderNode: boolean;
  /** Docker Desktop's switch. Undefined if its settings cannot be read. */
  hostNetworking: boolean | undefined;
}

const titles: Record<Vendor, string> = { nvidia: 'NVIDIA', amd: 'AMD', intel: 'Intel', apple: 'Apple' };

export function dockerNeeds(info: DockerInfo, host: DockerHost): Finding[] {
  if (info.OSType === 'windows')
    return [warning('Docker runs Windows containers.', 'Choose "Switch to Linux containers" in its menu.')];
  const isDesktop = info.OperatingSystem.includes('Docker Desktop');
  const gpus = [...new Set(host.vendors)].map(
    (vendor) =>
      (isDesktop || host.platform !== 'linux' ? gpuInVm(vendor, info) : gpuOnLinux(vendor, info, host)) ??
      ok(`It has what containers need for the ${titles[vendor]} GPU.`),
  );
  return [
    ok(`Version ${info.ServerVersion}, on ${info.OperatingSystem}.`),
    ...(isDesktop ? [hostNetwork(host)] : []),
    ...gpus,
  ];
}

function hostNetwork({ hostNetworking }: DockerHost): Finding {
  if (hostNetworking) return ok('Host networking is on.');
  const state = hostNetworking === undefined ? 'may be off (its settings cannot be read)' : 'is off';
  return warning(
    `Docker Desktop's host networking ${state}. Compose and engines in containers need it.`,
    'In version 4.34 or later, tick Settings > Resources > Network > Enable host networking.',
  );
}

/** A virtual machine is given only an NVIDIA GPU, and only by WSL 2. */
function gpuInVm(vendor: Vendor, { KernelVersion }: DockerInfo): Finding | undefined {
  if (vendor === 'nvidia' && KernelVersion.includes('WSL2')) return undefined;
  return warning(
    `Docker runs in a virtual machine that cannot use the ${titles[vendor]} GPU.`,
    vendor === 'nvidia'
      ? "On Windows, turn on Docker Desktop's WSL 2 backend. On Linux, use Docker Engine."
      : 'Run engines on the host, or use Docker Engine on Linux.',
  );
}

function gpuOnLinux(vendor: Vendor, { Runtimes }: DockerInfo, host: DockerHost): Finding | undefined {
  if (vendor === 'nvidia' && !Runtimes?.nvidia && !host.hasNvidiaHook) {
    return warning(
      "Containers cannot use the NVIDIA GPU without NVIDIA's Container Toolkit.",
      'Install it, run `sudo nvidia-ctk runtime configure --runtime=docker`, and restart Docker.',
    );
  }
  if (vendor === 'amd' && !(host.hasKfd && host.hasRenderNode)) {
    return warning(
      `Containers cannot use the AMD GPU without ${host.hasKfd ? '/dev/dri/renderD*' : '/dev/kfd'}.`,
      "Install AMD's kernel driver, amdgpu-dkms, and restart the computer.",
    );
  }
  if (vendor === 'intel' && !host.hasRenderNode) {
    return warning(
      'Containers cannot use the Intel GPU without /dev/dri/renderD*.',
      'Use a kernel whose i915 or xe driver supports the card.',
    );
  }
  return undefined;
}
