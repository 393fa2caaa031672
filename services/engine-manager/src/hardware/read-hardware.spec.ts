import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { hardwareSchema, MiB } from '@orchestrator/proto';
import { siblingRunner } from './nvidia-sibling.ts';
import { hardwareReader } from './read-hardware.ts';

const environment = { ...process.env };
let root: string;
let daemon: Server | undefined;

function write(folder: string, files: Record<string, string | number>) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(root, folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `${content}\n`, { mode: 0o755 });
  }
}

function plugIn(address: string, ids: string, driver?: string, files: Record<string, string | number> = {}) {
  const [vendor, device] = ids.split(':');
  const folder = `sys/bus/pci/devices/${address}`;
  write(folder, { class: '0x030000', vendor: `0x${vendor!}`, device: `0x${device!}`, ...files });
  if (driver) symlinkSync(`../../drivers/${driver}`, join(root, folder, 'driver'));
}

const install = (tool: string, script: string) => write('bin', { [tool]: `#!/bin/sh\n${script}` });
const read = (inContainer = false) => hardwareReader(root, inContainer)();
const rtx = (freeMiB: number) => `GPU-1a, 00000000:01:00.0, NVIDIA GeForce RTX 3050, 768, ${freeMiB}`;
const pools = (vram: number, vramUsed: number, gtt: number, gttUsed: number) => ({
  mem_info_vram_total: vram * MiB,
  mem_info_vram_used: vramUsed * MiB,
  mem_info_gtt_total: gtt * MiB,
  mem_info_gtt_used: gttUsed * MiB,
});

(process.platform === 'linux' ? describe : describe.skip)('on Linux', () => {
  beforeEach(() => {
    root = mkdtempSync(join(tmpdir(), 'hardware-'));
    process.env.PATH = join(root, 'bin');
    process.env.DOCKER_HOST = `unix://${root}/docker.sock`;
    // A limit below any real computer's memory makes the figures the same everywhere: 1,024 MiB, 400 of them free.
    write('proc/self', { cgroup: '0::/user/app' });
    write('sys/fs/cgroup/user', {
      'app/memory.max': 'max',
      'memory.max': 1024 * MiB,
      'memory.current': 924 * MiB,
      'memory.stat': `anon ${624 * MiB}\nactive_file ${100 * MiB}\ninactive_file ${200 * MiB}`,
    });
  });

  afterEach(() => {
    daemon?.closeAllConnections();
    daemon?.close();
    process.env = { ...environment };
    rmSync(root, { recursive: true });
  });

  test("a parent cgroup's limit bounds the memory, and its cache is free", async () => {
    expect(await read()).toMatchObject({ ramMiB: 1024, ramFreeMiB: 400 });
  });

  test('so does a version 1 limit, which a container sees at the top of the mount', async () => {
    write('proc/self', { cgroup: '5:cpu:/\n4:memory:/docker/abc' });
    write('sys/fs/cgroup/memory', {
      'memory.limit_in_bytes': 512 * MiB,
      'memory.usage_in_bytes': 500 * MiB,
      'memory.stat': `inactive_file 0\ntotal_inactive_file ${88 * MiB}`,
    });
    expect(await read()).toMatchObject({ ramMiB: 512, ramFreeMiB: 100 });
  });

  test("a server's display chip and an NPU are no accelerators", async () => {
    plugIn('0000:02:00.0', '1a03:2000', 'ast');
    plugIn('0000:00:0b.0', '8086:7d1d', 'intel_vpu', { class: '0x120000' });
    expect(await read()).toMatchObject({
      accelerators: [],
      primaryBackend: 'cpu',
      constrained: true,
      notes: ['No GPU was found. Models will run on the CPU.'],
      intelDocker: { daemon: 'missing' },
    });
  });

  test('a discrete card is preferred to an APU with more memory, and its free memory is read each time', async () => {
    plugIn('0000:01:00.0', '10de:2507', 'nvidia');
    plugIn('0000:c6:00.0', '1002:1586', 'amdgpu', pools(512, 0, 110_000, 0));
    install('nvidia-smi', `echo '${rtx(700)}'`);
    const reader = hardwareReader(root, false);
    const hardware = hardwareSchema.parse(await reader());
    expect(hardware).toMatchObject({ primaryBackend: 'cuda', vramMiB: 768, totalVramMiB: 768, notes: [] });
    expect(hardware.accelerators.map(({ vramMiB }) => vramMiB)).toEqual([768, 1024]);
    install('nvidia-smi', `echo '${rtx(50)}'`);
    expect((await reader()).gpus).toMatchObject([{ deviceId: 'GPU-1a', freeMiB: 50, vramEstimated: false }]);

    install('nvidia-smi', 'echo "Failed to initialize NVML: Unknown Error"; exit 255');
    expect((await reader()).gpus).toMatchObject([{ deviceId: 'GPU-1a', freeMiB: 50, vramEstimated: true }]);
  });

  test('a card whose driver does not answer is not reported as no GPU', async () => {
    write('usr/share/hwdata', { 'pci.ids': '10de  NVIDIA Corporation\n\t2684  AD102 [GeForce RTX 4090]' });
    plugIn('0000:01:00.0', '10de:2684', 'nvidia');
    plugIn('0000:02:00.0', '10de:2684', 'vfio-pci');
    plugIn('0000:03:00.0', '1002:744c');
    install('nvidia-smi', 'echo "Failed to initialize NVML: Driver/library version mismatch"; exit 18');
    expect((await read()).notes).toEqual([
      expect.stringMatching(/^NVIDIA GeForce RTX 4090 .*0000:01:00.0.* did not report it/),
      expect.stringContaining('bound to vfio-pci'),
      expect.stringMatching(/^AMD GPU 744c .* no driver/),
      expect.stringContaining('Driver/library version mismatch'),
      'Models will run on the CPU.',
    ]);
  });

  test('one lost card does not hide the other', async () => {
    plugIn('0000:01:00.0', '10de:2507', 'nvidia');
    plugIn('0000:02:00.0', '10de:2507', 'nvidia');
    install('nvidia-smi', `echo 'Unable to determine the device handle for GPU1: Unknown Error\n${rtx(9)}'; exit 15`);
    expect(await read()).toMatchObject({ deviceCount: 1, notes: [expect.stringContaining('0000:02:00.0')] });
  });

  test.each([
    ['GTT counts, capped by RAM', pools(512, 100, 110_592, 24), { vramMiB: 1024, freeMiB: 400, unified: true }],
    ['what is in GTT is not free', pools(512, 100, 800, 700), { vramMiB: 800, freeMiB: 100, unified: true }],
    ['a large carve-out is not RAM', pools(98_304, 304, 512, 0), { vramMiB: 98_304, freeMiB: 98_000, unified: false }],
  ])('on an APU, %s', async (_, files, gpu) => {
    plugIn('0000:c6:00.0', '1002:1586', 'amdgpu', files);
    expect(await read(true)).toMatchObject({ primaryBackend: 'rocm', gpus: [gpu], notes: [] });
  });

  test("AMD's cards are numbered as KFD has them, and the APU beside them is left out", async () => {
    const board = { mem_info_vram_vendor: 'samsung' };
    plugIn('0000:03:00.0', '1002:744c', 'amdgpu', { ...pools(24_560, 560, 30_000, 0), ...board });
    plugIn('0000:12:00.0', '1002:164e', 'amdgpu', { ...pools(512, 0, 30_000, 0), ...board });
    write('sys/class/kfd/kfd/topology/nodes', {
      '0/properties': 'simd_count 0',
      '2/properties': 'simd_count 4\ngfx_target_version 100306\nlocation_id 4608',
      '10/properties': 'simd_count 192\ngfx_target_version 110000\nlocation_id 768',
    });
    expect(await read()).toMatchObject({
      gpus: [{ deviceId: '1', pciAddress: '0000:03:00.0', vramMiB: 24_560, freeMiB: 24_000, unified: false }],
      notes: [],
    });
  });

  test.each([
    ['0000:00:02.0', '8086:a780', 'i915'],
    ['0000:12:00.0', '1002:164e', 'amdgpu'],
  ])('a weak integrated GPU at %s is listed, but not used', async (address, ids, driver) => {
    plugIn(address, ids, driver, pools(512, 0, 30_000, 0));
    expect(await read()).toMatchObject({
      accelerators: [{ unified: true }],
      gpus: [],
      primaryBackend: 'cpu',
      notes: [expect.stringContaining('is not used'), 'Models will run on the CPU.'],
    });
  });

  const window = (size: number) => `0x0 0x0 0x0\n0x0 0x0 0x0\n0x0 0x${(size * MiB - 1).toString(16)} 0x14220c`;

  test.each([
    ['its model', 'e20b', { resource: window(16_384) }, { vramMiB: 12_288, vramEstimated: true }],
    ['its PCI window', '56a0', { resource: window(16_384) }, { vramMiB: 16_384, vramEstimated: true }],
    [
      'the driver',
      '56c0',
      { 'drm/card1/lmem_total_bytes': 14_248 * MiB, 'drm/card1/lmem_avail_bytes': 14_000 * MiB },
      { vramMiB: 14_248, freeMiB: 14_000, vramEstimated: false },
    ],
  ])("without xpu-smi, an Intel card's memory comes from %s", async (_, id, files, gpu) => {
    plugIn('0000:00:02.0', '8086:7d55', 'i915');
    plugIn('0000:03:00.0', `8086:${id}`, 'xe', files);
    const { gpus, notes } = await read();
    expect(gpus).toMatchObject([{ ...gpu, deviceId: '0' }]);
    expect(notes).toEqual(gpu.vramEstimated ? [expect.stringContaining('estimates')] : []);
  });

  test("an Intel card is read with xpu-smi, and prefers Docker once Intel's image is there", async () => {
    plugIn('0000:03:00.0', '8086:e20b', 'xe');
    const sizes = `"memory_physical_size_byte": "${12_216 * MiB}", "memory_free_size_byte": "${5000 * MiB}"`;
    install('xpu-smi', `[ "$1 $2 $4" = "discovery -d -j" ] && echo '{"pci_bdf_address": "'$3'", ${sizes}}'`);
    expect(await read()).toMatchObject({
      primaryBackend: 'intel-xpu',
      gpus: [{ vramMiB: 12_216, freeMiB: 5000, vramEstimated: false }],
      preferredRuntime: 'host',
    });
    await startDaemon({ 'GET /images/json': [200, [{ RepoTags: ['nats:2', 'intel/vllm:0.17.0-xpu'] }]] });
    expect(await read()).toMatchObject({
      preferredRuntime: 'docker',
      intelDocker: { images: [{ ref: 'intel/vllm:0.17.0-xpu' }] },
    });
  });

  const ownId = 'c'.repeat(64);
  const removal = `DELETE /containers/orchestrator-gpu-probe-${ownId.slice(0, 12)}`;

  /** A status of 0 is never answered. */
  async function startDaemon(changes: Record<string, [number, unknown]> = {}) {
    const replies: Record<string, [number, unknown]> = {
      [`GET /containers/${ownId}/json`]: [200, { Image: 'sha256:own' }],
      'POST /containers/create': [201, { Id: 'sibling' }],
      'POST /containers/sibling/start': [204, ''],
      'POST /containers/sibling/wait': [200, { StatusCode: 0 }],
      'GET /containers/sibling/logs': [200, `${rtx(700)}\r\n`],
      [removal]: [204, ''],
      'GET /images/json': [200, []],
      ...changes,
    };
    const seen = { calls: [] as string[], created: undefined as Promise<unknown> | undefined };
    daemon = createServer((request, response) => {
      const call = `${request.method!} ${request.url!.split('?')[0]!}`;
      if (call.includes('/containers/')) seen.calls.push(call);
      if (call.endsWith('/create')) seen.created = json(request);
      const [status, body] = replies[call] ?? [404, { message: 'not found' }];
      if (status) response.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body));
    });
    await once(daemon.listen(join(root, 'docker.sock')), 'listening');
    return seen;
  }

  describe('in a container', () => {
    beforeEach(() => {
      write('proc/self', { mountinfo: `9 1 8:1 /var/lib/docker/containers/${ownId}/hostname /etc/hostname ro` });
    });

    test('nvidia-smi runs in a sibling made from our own image, which is then removed', async () => {
      plugIn('0000:01:00.0', '10de:2507', 'nvidia');
      const seen = await startDaemon();
      expect(await read(true)).toMatchObject({ gpus: [{ deviceId: 'GPU-1a', freeMiB: 700 }], notes: [] });
      expect(await seen.created).toMatchObject({
        Image: 'sha256:own',
        Entrypoint: ['nvidia-smi'],
        Cmd: ['--query-gpu=uuid,pci.bus_id,name,memory.total,memory.free', '--format=csv,noheader,nounits'],
        HostConfig: { DeviceRequests: [{ Count: -1, Capabilities: [['gpu']] }], NetworkMode: 'none', CapDrop: ['ALL'] },
      });
      expect([seen.calls[0], seen.calls.at(-1)]).toEqual([removal, removal]);
    });

    test('no sibling is started without a sign of an NVIDIA card', async () => {
      const seen = await startDaemon();
      await read(true);
      expect(seen.calls).toEqual([]);
    });

    test('a missing container toolkit is named', async () => {
      plugIn('0000:01:00.0', '10de:2507', 'nvidia');
      const message = 'could not select device driver "nvidia" with capabilities: [[gpu]]';
      const seen = await startDaemon({ 'POST /containers/sibling/start': [500, { message }] });
      expect((await read(true)).notes).toContainEqual(expect.stringContaining('Install the NVIDIA Container Toolkit'));
      expect(seen.calls.at(-1)).toBe(removal);
    });

    test('a sibling that hangs is removed', async () => {
      const seen = await startDaemon({ 'POST /containers/sibling/wait': [0, ''] });
      await expect(siblingRunner(root, 1000)()).rejects.toThrow('Docker did not run');
      expect(seen.calls.slice(-2)).toEqual(['POST /containers/sibling/wait', removal]);
    });
  });
});
