import { expect, test } from '@jest/globals';
import { chooseFile } from './choose-file.ts';

const ours = ['linux-x64.tar.gz', 'darwin-arm64.zip', 'win-x64.zip'].map((end) => `agent-orchestrator-2.0.0-${end}`);
const lates = ['linux-amd64.deb', 'linux-x86_64.AppImage', 'mac-arm64.zip', 'mac-arm64.dmg', 'win-x64.exe'];
const names = ['Late-../../a-win-x64.exe', ...ours, ...lates.map((end) => `Late-1.0.0-${end}`)];

test.each([
  ['linux', 'x64', ours[0], 'Late-1.0.0-linux-x86_64.AppImage'],
  ['darwin', 'arm64', ours[1], 'Late-1.0.0-mac-arm64.dmg'],
  ['win32', 'x64', ours[2], 'Late-1.0.0-win-x64.exe'],
  ['linux', 'arm64', undefined, undefined],
] as const)('%s on %s gets %s and %s', (platform, arch, orchestrator, late) => {
  expect(chooseFile('orchestrator', '2.0.0', names, { platform, arch })).toBe(orchestrator);
  expect(chooseFile('late', '2.0.0', names, { platform, arch })).toBe(late);
});
