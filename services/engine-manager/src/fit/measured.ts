import type { EngineKind } from '@orchestrator/proto';
import { largest, MiB, sum } from './arithmetic.ts';
import { gpuRuntimeBytes } from './engines/engine.ts';

const runtimeMiB = gpuRuntimeBytes / MiB;
/** vLLM's profile runs a little low, and it adds this much to its own advice. */
const vllmMarginMiB = 150;

interface Buffer {
  device: string;
  purpose: string;
  mib: number;
}

/**
 * What the last load in a start-up log took, or undefined if the log does not tell all of it.
 * It has the same allowance for each card's runtime as `totalMiB`, so that their difference is the correction.
 */
export function measuredMiB(engine: EngineKind, log: string): number | undefined {
  if (engine === 'lateinfer' || engine === 'lmstudio') return undefined;
  const mib = engine === 'vllm' ? vllmMiB(log) : llamaServerMiB(log);
  return mib === undefined ? undefined : Math.round(mib);
}

const fromLast = (log: string, marker: string): string => log.slice(Math.max(0, log.lastIndexOf(marker)));
const totalOf = (buffers: Buffer[]): number => sum(buffers.map(({ mib }) => mib));
const isGpu = (device: string): boolean => !/^(CPU|AMX|BLAS)|_Host$/.test(device);

/** llama-server prints these lines from --log-verbosity 4. */
function llamaServerMiB(log: string): number | undefined {
  const load = fromLast(log, 'print_info: file size');
  const buffers = [...load.matchAll(/ (\w+) +(model|KV|RS|compute|output) buffer size = +([\d.]+) MiB/g)].map(
    ([, device = '', purpose = '', mib]) => ({ device, purpose, mib: Number(mib) }),
  );
  const having = (...purposes: string[]): Buffer[] => buffers.filter(({ purpose }) => purposes.includes(purpose));
  if (!having('model').length || !having('compute').length) return undefined;
  // These are announced again whenever they are reserved again.
  const latest = new Map(having('compute', 'output').map((buffer) => [`${buffer.device} ${buffer.purpose}`, buffer]));
  const cards = having('compute').filter(({ device }) => isGpu(device));
  return (
    weightsMiB(having('model'), load) +
    totalOf([...having('KV', 'RS'), ...latest.values()]) +
    new Set(cards.map(({ device }) => device)).size * runtimeMiB
  );
}

/** A mapped buffer spans its first tensor to its last, so it also covers those that were repacked or that Metal maps. */
function weightsMiB(buffers: Buffer[], load: string): number {
  const gpuMaps = buffers.some(({ device }) => isGpu(device) && device.endsWith('_Mapped'));
  const twice = buffers.filter(
    ({ device }) => /^(CPU_(REPACK|KLEIDIAI)|AMX)$/.test(device) || (gpuMaps && device === 'CPU_Mapped'),
  );
  const file = /file size += +([\d.]+) (MiB|GiB)/.exec(load);
  if (!file || !twice.length) return totalOf(buffers);
  return Math.max(Number(file[1]) * (file[2] === 'GiB' ? 1024 : 1), totalOf(buffers) - totalOf(twice));
}

/** vLLM fills its share with cache, so only the part that one sequence needs is counted. */
function vllmMiB(log: string): number | undefined {
  const load = fromLast(log, 'Initializing a V1 LLM engine');
  const gibIn = (text: string): number => sum([...text.matchAll(/(-?[\d.]+) GiB/g)].map(([, gib]) => Number(gib)));
  const usages = [...load.matchAll(/Actual usage is (.{1,300}?) for CUDAGraph memory/g)].map(([line]) => gibIn(line));
  const cache = /Available KV cache memory: [\d.]+ GiB/.exec(load);
  const concurrency = Number(/Maximum concurrency for [\d,]+ tokens per request: ([\d.]+)x/.exec(load)?.[1]);
  if (!usages.length || !cache || !concurrency) return undefined;
  const cards = Number(/tensor_parallel_size=(\d+)/.exec(load)?.[1] ?? usages.length);
  return cards * ((largest(usages) + gibIn(cache[0]) / concurrency) * 1024 + vllmMarginMiB + runtimeMiB);
}
