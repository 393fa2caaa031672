import { expect, test } from '@jest/globals';
import { measuredMiB } from './measured.ts';

const runtime = 512;
const buffer = (device: string, purpose: string, mib: number) =>
  `0.01.218.542 I source: ${device.padStart(12)} ${purpose} buffer size = ${mib.toFixed(2).padStart(8)} MiB`;
const load = (...lines: string[]) => ['print_info: file size   = 4.00 GiB (4.89 BPW)', ...lines].join('\n');
const onCpu = [
  buffer('CPU', ' output', 1),
  buffer('CPU', 'KV', 80),
  buffer('CPU', 'KV', 80),
  buffer('CPU', 'compute', 300),
];
const plain = load(buffer('CPU_Mapped', 'model', 4096), ...onCpu);

test("llama-server's buffers are added up, with an allowance for each card's runtime", () => {
  const log = load(
    buffer('CPU_Mapped', 'model', 300),
    buffer('CUDA0', 'model', 2000),
    buffer('CUDA1', 'model', 2096),
    buffer('CUDA0', 'RS', 50),
    ...['CUDA0', 'CUDA1', 'CUDA_Host'].map((device) => buffer(device, 'compute', 100)),
  );
  expect(measuredMiB('llamacpp', plain)).toBe(4096 + 461);
  expect(measuredMiB('llamacpp', log)).toBe(4396 + 50 + 300 + 2 * runtime);
});

test('weights that are both mapped and repacked, or mapped twice, count once', () => {
  const repacked = load(buffer('CPU_Mapped', 'model', 4050), buffer('CPU_REPACK', 'model', 3000), ...onCpu);
  expect(measuredMiB('llamacpp', repacked)).toBe(4096 + 461);
  const metal = load(
    buffer('CPU_Mapped', 'model', 300),
    buffer('MTL0_Mapped', 'model', 4096),
    buffer('MTL0', 'compute', 250),
  );
  expect(measuredMiB('llamacpp', metal)).toBe(4096 + 250 + runtime);
});

test('only the last load counts, and only its last reservation', () => {
  expect(measuredMiB('ollama', `${plain}\n${plain}\n${buffer('CPU', 'compute', 310)}`)).toBe(4096 + 471);
});

test('a log that is cut short at either end tells nothing', () => {
  expect(measuredMiB('llamacpp', load(buffer('CPU_Mapped', 'model', 4096)))).toBeUndefined();
  expect(measuredMiB('llamacpp', onCpu.join('\n'))).toBeUndefined();
});

test("of vLLM's cache, only one sequence's part counts, on each card", () => {
  const lines = [
    "INFO [core.py] Initializing a V1 LLM engine (v0.36.0) with config: model='m', tensor_parallel_size=2,",
    'INFO [gpu_worker.py] Available KV cache memory: 8.0 GiB',
    'INFO [kv_cache_utils.py] GPU KV cache size: 131,072 tokens, Maximum concurrency for 8,192 tokens per request: 16.00x',
    'INFO [gpu_worker.py] Desired GPU memory utilization is (0.8, 18.0 GiB). Actual usage is 8.5 GiB for consumed ' +
      'memory (weights + non-torch), 1.25 GiB for peak activation, and 0.25 GiB for CUDAGraph memory. Replace 7.85 GiB',
  ];
  expect(measuredMiB('vllm', lines.join('\n'))).toBe(2 * (10.5 * 1024 + 150 + runtime));
  expect(measuredMiB('vllm', lines.slice(0, 3).join('\n'))).toBeUndefined();
});
