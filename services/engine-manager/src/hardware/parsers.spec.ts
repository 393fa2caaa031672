import { describe, expect, test } from '@jest/globals';
import { parseKfdNode } from './amd.ts';
import { parseApple } from './apple.ts';
import { findOwnContainerId } from './nvidia-sibling.ts';
import { parseNvidiaSmi } from './nvidia.ts';
import { findModelName } from './pci.ts';
import { parseVideoControllers } from './windows.ts';
import { parseXpuSmi } from './xpu-smi.ts';

const ram = { totalMiB: 65_536, freeMiB: 40_000 };

describe('nvidia-smi', () => {
  test('gives total and free memory per card, with either line end', () => {
    const output =
      'GPU-1a-2b, 00000000:0A:00.0, NVIDIA GeForce RTX 4090, 24564, 23011\r\n' +
      'GPU-3c-4d, 00000001:00:00.0, NVIDIA H100 80GB HBM3, 81559, 0\n';
    expect(parseNvidiaSmi(output, ram)).toMatchObject([
      { deviceId: 'GPU-1a-2b', pciAddress: '0000:0a:00.0', name: 'NVIDIA GeForce RTX 4090', freeMiB: 23011 },
      { pciAddress: '0001:00:00.0', vramMiB: 81559, freeMiB: 0, unified: false, vramEstimated: false },
    ]);
  });

  test.each([
    ['GPU-1a, 0000000F:01:00.0, NVIDIA GB10, [N/A], [N/A]', { deviceId: 'GPU-1a', pciAddress: '000f:01:00.0' }],
    ['[N/A], [N/A], Orin (nvgpu), [N/A], [N/A]', { deviceId: '0', pciAddress: undefined }],
  ])("%s has the computer's memory", (output, identity) => {
    expect(parseNvidiaSmi(output, ram)).toMatchObject([{ ...identity, unified: true, vramMiB: 65536, freeMiB: 40000 }]);
  });

  test('memory that may not be read is not taken for unified memory', () => {
    const output = 'GPU-1a, 00000000:01:00.0, NVIDIA A100, [Insufficient Permissions], [Insufficient Permissions]';
    expect(parseNvidiaSmi(output, ram)).toMatchObject([
      { unified: false, vramMiB: 0, unusedBecause: expect.stringContaining('Insufficient Permissions') },
    ]);
  });
});

test("a KFD node gives a GPU's address and target", () => {
  expect(parseKfdNode('cpu_cores_count 32\nsimd_count 0\nlocation_id 0\n')).toBeUndefined();
  expect(parseKfdNode('simd_count 16\ngfx_target_version 90012\nlocation_id 50697\ndomain 1\n')).toEqual({
    pciAddress: '0001:c6:01.1',
    target: 'gfx90c',
  });
});

describe('xpu-smi', () => {
  const report = (total: unknown, free: string) =>
    JSON.stringify(
      { device_id: 0, memory_free_size_byte: free, memory_physical_size_byte: total, pci_bdf_address: '0000:4d:00.0' },
      null,
      4,
    );

  test.each(['12884901888', 12884901888])('gives the total as %j', (total) => {
    expect(parseXpuSmi(report(total, '1073741824'))).toEqual({
      pciAddress: '0000:4d:00.0',
      totalMiB: 12288,
      freeMiB: 1024,
    });
  });

  test('no free memory at all means that it could not tell', () => {
    expect(parseXpuSmi(report(12884901888, '0')).freeMiB).toBeUndefined();
  });

  test.each(['{ "error": "device not found" }', 'Error: device not found\n'])('%j gives the reason', (output) => {
    expect(() => parseXpuSmi(output)).toThrow('device not found');
  });
});

describe('Apple silicon', () => {
  const registry = (bytes: number) => `+-o AGXAcceleratorG14X  <class AGXAcceleratorG14X, registered, active>
    {
      "PerformanceStatistics" = {"In use system memory (driver)"=0,"In use system memory"=${bytes}}
    }`;

  test.each([
    [32_768, '0', 21_845],
    [65_536, '', 49_152],
    [65_536, '57344', 57_344],
    [65_536, '99999', 65_536],
  ])('%i MiB with a wired limit of %j gives the GPU %i', (totalMiB, wiredLimit, vramMiB) => {
    const card = parseApple({ chip: 'Apple M2', wiredLimit, registry: registry(0) }, { totalMiB, freeMiB: 9000 });
    expect(card).toMatchObject({ vramMiB, freeMiB: 9000, unified: true, vramEstimated: false });
  });

  test('what the GPU already holds counts against its limit', () => {
    const reading = { chip: 'Apple M2 Max', wiredLimit: '0', registry: registry(20 * 2 ** 30) };
    expect(parseApple(reading, ram).freeMiB).toBe(49_152 - 20_480);
  });
});

test.each([
  ['AMD Radeon RX 7900 XTX', 24_560, { vramMiB: 24_560, integrated: false }, true],
  ['AMD Radeon RX Vega 11 Graphics', 2048, { integrated: true }, false],
  ['AMD Radeon(TM) Graphics', 512, { integrated: true }, false],
  ['AMD Radeon(TM) 8060S Graphics', 512, { vramMiB: 32_768, unified: true }, true],
  ['AMD Radeon(TM) 8060S Graphics', 65_536, { vramMiB: 65_536, unified: false, integrated: true }, true],
  ['Intel(R) Arc(TM) B580 Graphics', 12_118, { vramMiB: 12_118, integrated: false }, true],
  ['Intel(R) Arc(TM) Pro B60 Graphics', 24_000, { vramMiB: 24_000, integrated: false }, true],
  ['Intel(R) Arc(TM) 140V GPU (16GB)', 128, { vramMiB: 32_768, unified: true }, true],
  ['Intel(R) UHD Graphics 770', 128, { integrated: true }, false],
])('on Windows, %s with %i MiB', (model, vram, expected, isUsed) => {
  const vendor = model.startsWith('AMD') ? 'Advanced Micro Devices, Inc.' : 'Intel Corporation';
  const remote = { vendor: 'Microsoft', model: 'Microsoft Remote Display Adapter', vram: 0 };
  const cards = parseVideoControllers([remote, { vendor, model, vram }], ram);
  expect(cards).toMatchObject([{ ...expected, vramEstimated: true }]);
  expect(cards[0]!.unusedBecause === undefined).toBe(isUsed);
});

test('a product id is looked up under its own vendor only', () => {
  const list =
    '1002  AMD\n\t1111  One [First]\n# A remark\n\t2222  Two\n\t\t1002 3333  Board\n1003  Other\n\t3333  X\n';
  expect(['1111', '2222', '3333'].map((id) => findModelName(list, '1002', id))).toEqual(['First', 'Two', undefined]);
});

test.each([
  '/var/lib/docker/containers/ID/hostname /etc/hostname',
  '/containers/storage/overlay-containers/ID/userdata/hosts /etc/hosts',
])("the container's id is found in %s", (mount) => {
  const id = 'c'.repeat(64);
  const layer = `1 0 0:1 / / rw - overlay overlay upperdir=/var/lib/docker/overlay2/${'a'.repeat(64)}/diff`;
  expect(findOwnContainerId(`${layer}\n2 1 8:1 ${mount.replace('ID', id)} rw - ext4 /dev/sda1 rw`)).toBe(id);
});
