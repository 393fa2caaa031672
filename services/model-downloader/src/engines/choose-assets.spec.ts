import { expect, test } from '@jest/globals';
import type { Vendor } from '@orchestrator/proto';
import { chooseAssets } from './choose-assets.ts';

type Case = [NodeJS.Platform, string, Vendor | undefined, string[]];

const llamaCpp: Case[] = [
  ['linux', 'x64', undefined, ['llama-b1-bin-ubuntu-x64.tar.gz']],
  ['linux', 'x64', 'amd', ['llama-b1-bin-ubuntu-vulkan-x64.tar.gz']],
  [
    'linux',
    'x64',
    'nvidia',
    ['llama-b1-bin-ubuntu-cuda-12.8-x64.tar.gz', 'cudart-llama-b1-bin-ubuntu-cuda-12.8-x64.tar.gz'],
  ],
  ['linux', 'arm64', 'nvidia', ['llama-b1-bin-ubuntu-vulkan-arm64.tar.gz']],
  ['darwin', 'arm64', 'apple', ['llama-b1-bin-macos-arm64.tar.gz']],
  ['win32', 'x64', 'nvidia', ['llama-b1-bin-win-cuda-12.4-x64.zip', 'cudart-llama-bin-win-cuda-12.4-x64.zip']],
  ['win32', 'x64', 'intel', ['llama-b1-bin-win-vulkan-x64.zip']],
  ['win32', 'arm64', undefined, ['llama-b1-bin-win-cpu-arm64.zip']],
  ['freebsd', 'x64', undefined, []],
];
const ollama: Case[] = [
  ['linux', 'x64', 'nvidia', ['ollama-linux-amd64.tar.zst']],
  ['linux', 'x64', 'amd', ['ollama-linux-amd64.tar.zst', 'ollama-linux-amd64-rocm.tar.zst']],
  ['linux', 'arm64', 'amd', ['ollama-linux-arm64.tar.zst']],
  ['darwin', 'arm64', 'apple', ['ollama-darwin.tgz']],
  ['win32', 'x64', 'amd', ['ollama-windows-amd64.zip', 'ollama-windows-amd64-rocm.zip']],
  ['linux', 'riscv64', undefined, []],
];
const published = [
  'llama-b1-bin-ubuntu-cuda-13.4-x64.tar.gz',
  'cudart-llama-b1-bin-ubuntu-cuda-13.4-x64.tar.gz',
  'llama-b1-bin-ubuntu-rocm-7.2-x64.tar.gz',
  'llama-b1-bin-android-arm64.tar.gz',
  'ollama-linux-amd64-mlx.tar.zst',
  'Ollama-darwin.zip',
  ...[...llamaCpp, ...ollama].flatMap((each) => each[3]),
];

test.each(llamaCpp)('llama.cpp on %s %s with %s is %j', (platform, arch, vendor, assets) => {
  expect(chooseAssets('llamacpp', published, { platform, arch, vendor })).toEqual(assets);
});

test.each(ollama)('Ollama on %s %s with %s is %j', (platform, arch, vendor, assets) => {
  expect(chooseAssets('ollama', published, { platform, arch, vendor })).toEqual(assets);
});
