import { expect, test } from '@jest/globals';
import { describeHardware, type MachineReading } from './describe-hardware.ts';

const machine: MachineReading = {
  controllers: [],
  canListGpus: true,
  ramBytes: 2 ** 35,
  cpuCount: 8,
  daemon: 'ok',
  imageRefs: [],
};
const card = (vendor: string, model: string, fields: object = {}) => ({
  vendor,
  model,
  vram: 256,
  vramDynamic: false,
  ...fields,
});

test("two NVIDIA cards outrank an integrated GPU, and a server's display chip is no accelerator", () => {
  const rtx = card('NVIDIA Corporation', 'RTX 3090', { memoryTotal: 24576 });
  const controllers = [
    card('Intel Corporation', 'UHD 770', { vramDynamic: true }),
    card('ASPEED Technology, Inc.', 'AST2500'),
    rtx,
    rtx,
  ];
  const hardware = describeHardware({ ...machine, controllers });
  expect(hardware).toMatchObject({
    primaryBackend: 'cuda',
    vramMiB: 24576,
    totalVramMiB: 49152,
    deviceCount: 2,
    ramMiB: 32768,
    notes: [],
  });
  expect(hardware.accelerators.map(({ vendor }) => vendor)).toEqual(['intel', 'nvidia', 'nvidia']);
});

test('memory that the driver did not report is marked as a guess', () => {
  const hardware = describeHardware({
    ...machine,
    controllers: [card('Advanced Micro Devices, Inc. [AMD/ATI]', 'Navi 31')],
  });
  expect(hardware).toMatchObject({
    primaryBackend: 'rocm',
    gpus: [{ vramEstimated: true }],
    notes: [expect.stringContaining('Navi 31')],
  });
});

test("an Intel card prefers Docker once Intel's image is there", () => {
  const controllers = [card('Intel Corporation', 'Arc B580', { memoryTotal: 12288 })];
  expect(describeHardware({ ...machine, controllers, imageRefs: ['nats:2'] }).preferredRuntime).toBe('host');
  expect(describeHardware({ ...machine, controllers, imageRefs: ['intel/vllm:0.17.0-xpu'] }).preferredRuntime).toBe(
    'docker',
  );
});

test('being unable to look is not reported as having no GPU', () => {
  expect(describeHardware(machine).notes).toEqual([expect.stringContaining('No GPU')]);
  expect(describeHardware({ ...machine, canListGpus: false }).notes).toEqual([
    expect.stringContaining('could not be listed'),
  ]);
});
