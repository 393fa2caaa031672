import { expect, test } from '@jest/globals';
import { type DockerHost, type DockerInfo, dockerNeeds } from './docker-needs.ts';

const engine: DockerInfo = { ServerVersion: '28', OperatingSystem: 'Debian', OSType: 'linux', KernelVersion: '6.1.0' };
const desktop: DockerInfo = { ...engine, OperatingSystem: 'Docker Desktop', KernelVersion: '6.10.14-linuxkit' };
const wsl: DockerInfo = { ...desktop, KernelVersion: '6.6.87.2-microsoft-standard-WSL2' };
const bare: DockerHost = {
  platform: 'linux',
  vendors: [],
  hasNvidiaHook: false,
  hasKfd: false,
  hasRenderNode: false,
  hostNetworking: true,
};

test.each<[string, DockerInfo, Partial<DockerHost>, string[]]>([
  ['two NVIDIA cards, no toolkit', engine, { vendors: ['nvidia', 'nvidia'] }, ['nvidia-ctk']],
  ['NVIDIA, its runtime', { ...engine, Runtimes: { nvidia: {} } }, { vendors: ['nvidia'] }, []],
  ['NVIDIA, its hook', engine, { vendors: ['nvidia'], hasNvidiaHook: true }, []],
  ['AMD, no compute device', engine, { vendors: ['amd'], hasRenderNode: true }, ['/dev/kfd']],
  ['AMD and Intel, their devices', engine, { vendors: ['amd', 'intel'], hasKfd: true, hasRenderNode: true }, []],
  ['Intel, no driver', engine, { vendors: ['intel'] }, ['i915']],
  ['Desktop, switch off', desktop, { hostNetworking: false }, ['is off']],
  ['Desktop, no settings', desktop, { hostNetworking: undefined }, ['may be off']],
  ['Desktop on WSL 2', wsl, { platform: 'win32', vendors: ['nvidia', 'intel'] }, ['the Intel GPU']],
  ['Desktop on Hyper-V', desktop, { platform: 'win32', vendors: ['nvidia'] }, ['WSL 2']],
  ['another engine on a Mac', engine, { platform: 'darwin', vendors: ['apple'] }, ['on the host']],
  ['Windows containers', { ...desktop, OSType: 'windows' }, {}, ['Linux containers']],
])('%s', (_, info, host, expected) => {
  const warnings = dockerNeeds(info, { ...bare, ...host }).filter(({ level }) => level !== 'ok');
  expect(warnings.map(({ message, nextStep = '' }) => message + nextStep)).toEqual(
    expected.map((words) => expect.stringContaining(words)),
  );
});
