import { existsSync, globSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Environment, errorCode, readSettingsFile } from '@orchestrator/common/disk';
import { connect } from '@orchestrator/engine-manager/docker';
import which from 'which';
import { type Finding, ok, warning } from '../findings.ts';
import type { Subject } from '../subject.ts';
import { type DockerInfo, dockerNeeds } from './docker-needs.ts';
import { hardwareOf } from './machine.ts';

const patienceMs = 3000;

/** Docker is optional, so what it lacks is a warning. */
export async function docker(subject: Subject): Promise<Finding | Finding[]> {
  let info: DockerInfo;
  try {
    info = (await connect(patienceMs).info()) as DockerInfo;
  } catch (error) {
    return errorCode(error) === 'EACCES'
      ? warning('Your user may not use Docker.', 'Run `sudo usermod -aG docker $USER`, and sign in again.')
      : ok('It does not answer. Only compose, and engines or commands in containers, need it.');
  }
  const { gpus } = await hardwareOf(subject);
  return dockerNeeds(info, {
    platform: process.platform,
    vendors: gpus.map(({ vendor }) => vendor),
    hasNvidiaHook: which.sync('nvidia-container-runtime-hook', { nothrow: true }) !== null,
    hasKfd: existsSync('/dev/kfd'),
    hasRenderNode: globSync('/dev/dri/renderD*').length > 0,
    hostNetworking: desktopHostNetworking(subject.variables),
  });
}

/** No API of Docker Desktop's tells. Its settings file leaves out what is at its default, which is off. */
function desktopHostNetworking({ APPDATA: roaming = '' }: Environment): boolean | undefined {
  const folders: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(homedir(), 'Library', 'Group Containers', 'group.com.docker'),
    win32: join(roaming, 'Docker'),
  };
  const folder = folders[process.platform] ?? join(homedir(), '.docker', 'desktop');
  try {
    const text =
      readSettingsFile(join(folder, 'settings-store.json')) ?? readSettingsFile(join(folder, 'settings.json'));
    return text === undefined ? undefined : /"hostNetworkingEnabled"\s*:\s*true/i.test(text);
  } catch {
    return undefined;
  }
}
