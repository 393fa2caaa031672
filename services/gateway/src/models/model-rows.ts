import type { EngineKind, Instance, Judged, Model, ModelRow, Support, VllmStatus } from '@orchestrator/proto';

const verdictOrder = ['fits', 'needs_tensor_parallel', 'partial_offload', undefined, 'too_big'];

/** A larger model may fit in RAM, but writes too slowly on a CPU to be recommended. */
const briskOnCpuB = 5;

export function isUp({ phase }: Instance): boolean {
  return phase !== 'stopped' && phase !== 'error';
}

/** `fit` is text if the metadata did not say enough. */
export function rowOf(
  model: Model,
  engine: EngineKind,
  fit: Judged | string | undefined,
  instances: Instance[],
): ModelRow {
  const serving = instances.filter(({ weights }) => weights === model.id || weights === model.dest);
  const instance = serving.find(({ phase }) => phase === 'running') ?? serving[0];
  const row = { ...model, engine, running: instance?.phase === 'running', backendId: instance?.backend };
  if (typeof fit !== 'object') return { ...row, fitReason: fit };
  const { verdict, reason: fitReason, totalMiB: vramNeededMiB, weightsMiB, gpus } = fit;
  return {
    ...row,
    verdict,
    fitReason,
    vramNeededMiB,
    downloadMiB: model.downloaded ? undefined : weightsMiB,
    parallel: gpus.length,
    fits: verdict === 'fits' || verdict === 'needs_tensor_parallel',
  };
}

/** What fits, the newest and then the largest of it first. Of the rest, what comes nearest. */
export function bestFirst(a: ModelRow, b: ModelRow): number {
  const bySize = (b.paramsB ?? 0) - (a.paramsB ?? 0);
  const isSlow = ({ parallel, paramsB = 0 }: ModelRow): number => Number(parallel === 0 && paramsB > briskOnCpuB);
  const byFit = verdictOrder.indexOf(a.verdict) - verdictOrder.indexOf(b.verdict);
  return (
    byFit ||
    isSlow(a) - isSlow(b) ||
    (a.fits ? Number(b.newest ?? false) - Number(a.newest ?? false) || bySize : -bySize)
  );
}

export function vllmStatusOf(all: Instance[], { usable, fetches, note }: Support, backend?: string): VllmStatus {
  const instances = all.filter(({ engine }) => engine === 'vllm');
  const shown =
    instances.find((instance) => instance.backend === backend) ??
    instances.findLast(isUp) ??
    instances.findLast(({ error }) => error);
  const installed = usable && !fetches;
  const phase =
    !shown || shown.phase === 'stopped'
      ? 'idle'
      : shown.phase === 'running' || shown.phase === 'error'
        ? shown.phase
        : 'starting';
  return {
    phase,
    running: phase === 'running' || phase === 'starting',
    healthy: phase === 'running',
    host: '127.0.0.1',
    ...(shown && {
      port: shown.port,
      modelId: shown.model,
      backendId: shown.backend,
      runtime: shown.runtime,
      image: shown.image,
      containerName: shown.containerName,
      lastError: shown.error,
    }),
    installed,
    installHint: installed ? undefined : note,
    instances,
  };
}
