import { isAbsolute } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus } from '@orchestrator/common';
import {
  host,
  type Model,
  type ModelMetadata,
  OrchestratorError,
  progressInWords,
  type Serving,
  store,
  toProblem,
  type Vendor,
} from '@orchestrator/proto';
import type { Loaded } from './loaded.ts';

const pollMs = 200;

export async function awaitDownloads(bus: Bus, loaded: Loaded): Promise<void> {
  while (loaded.state.jobs.length > 0) {
    // A downloader that is away takes its jobs up again when it is back.
    const all = await bus.call(store.downloads, {}).catch(() => undefined);
    const unfinished = all?.filter(({ id, status }) => loaded.state.jobs.includes(id) && status !== 'done');
    const failed = unfinished?.find(({ status }) => status === 'error' || status === 'cancelled');
    if (failed)
      throw new OrchestratorError(
        'conflict',
        failed.error ?? `The download of ${failed.modelId} was cancelled.`,
        failed.nextStep ?? 'Start the model again.',
      );
    if (unfinished?.length === 0) {
      loaded.update({ jobs: [] });
      return;
    }
    loaded.report(
      'downloading',
      unfinished?.[0] ? `Downloading: ${progressInWords(unfinished[0])}` : 'Waiting for model-downloader',
    );
    await sleep(pollMs, undefined, { signal: loaded.signal });
  }
}

/** Both are unknown for a model that Ollama or LM Studio keeps, and for one that late-infer has yet to fetch. */
export async function weightsOf(
  bus: Bus,
  { engine, model, weights }: Serving,
  vendor: Vendor | undefined,
): Promise<{ weights: Model | undefined; metadata: ModelMetadata | undefined }> {
  if (engine === 'lateinfer') {
    const compiled = (await bus.call(host.survey, {})).compiled.find((candidate) => candidate.model === model);
    if (vendor === 'intel' && !compiled?.hasIr)
      throw new OrchestratorError(
        'conflict',
        `On an Intel GPU, late-infer needs an OpenVINO IR, and ${model} has none.`,
        'Compile it first, with pull_late_infer.',
      );
    return { weights: undefined, metadata: compiled?.metadata };
  }
  if (!weights) {
    if (engine === 'ollama' || engine === 'lmstudio') return { weights: undefined, metadata: undefined };
    throw new OrchestratorError(
      'invalid_input',
      `The config does not say where the weights of ${model} are.`,
      'Set serve.weights, or start it from Local models.',
    );
  }
  const found = await (
    isAbsolute(weights)
      ? bus.call(store.describeFile, { path: weights })
      : bus.call(store.describe, { modelId: weights })
  ).catch((error: unknown) => {
    if (toProblem(error).code !== 'not_found') throw error;
  });
  if (found?.model.downloaded) return { weights: found.model, metadata: found.metadata };
  throw new OrchestratorError('not_found', `The weights of ${model} are missing: ${weights}.`, 'Download them again.');
}
