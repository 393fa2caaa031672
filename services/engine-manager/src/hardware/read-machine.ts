import { availableParallelism, totalmem } from 'node:os';
import { errorCode } from '@orchestrator/common';
import type { IntelDocker } from '@orchestrator/proto';
import Docker from 'dockerode';
import { gpu } from 'systeminformation/gpu';
import which from 'which';
import type { MachineReading } from './describe-hardware.ts';

const daemonStates: Record<string, IntelDocker['daemon']> = { ENOENT: 'missing', EACCES: 'permission' };

export async function readMachine(): Promise<MachineReading> {
  const [controllers, docker, lspci] = await Promise.all([gpu(), readDocker(), which('lspci', { nothrow: true })]);
  return {
    controllers,
    canListGpus: process.platform !== 'linux' || lspci !== null,
    ramBytes: totalmem(),
    cpuCount: availableParallelism(),
    ...docker,
  };
}

async function readDocker(): Promise<Pick<MachineReading, 'daemon' | 'imageRefs'>> {
  try {
    const images = await new Docker({ timeout: 3000 }).listImages();
    return { daemon: 'ok', imageRefs: images.flatMap(({ RepoTags }) => RepoTags ?? []) };
  } catch (error) {
    return { daemon: daemonStates[errorCode(error) ?? ''] ?? 'down', imageRefs: [] };
  }
}
