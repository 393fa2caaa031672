import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Bus } from '@orchestrator/common';
import {
  engineTitles,
  type Fit,
  type Hardware,
  MiB,
  type Model,
  type ModelMetadata,
  ollamaServerId,
  OrchestratorError,
  type Serving,
  type Support,
} from '@orchestrator/proto';
import pLimit from 'p-limit';
import { type ModelServer, modelServerOf, modelServers } from '../drivers/model-servers.ts';
import { importedName, importIntoOllama } from '../drivers/ollama-import.ts';
import { ServerProcesses } from '../drivers/server-processes.ts';
import { gpuRuntimeBytes, measuredMiB } from '../fit/index.ts';
import type { Launch } from '../runners/runner.ts';
import { correctionKey, EngineStore } from './engine.store.ts';
import type { Loaded } from './loaded.ts';
import type { Resident } from './make-room.ts';
import { Memory } from './memory.ts';
import { awaitDownloads, weightsOf } from './prerequisites.ts';
import { Survey } from './survey.ts';

/** After this, the models in the way take no new replies. Until then, their calls are served together. */
const fairnessMs = 60_000;

/** What a load needs of the other models. */
export interface Neighbours {
  residents(): Resident[];
  ollama(): Loaded | undefined;
  startOllama(wanted: Loaded): Promise<Loaded>;
  drain(backends: string[]): void;
  stop(backend: string): Promise<void>;
}

/** Takes one model from nothing to ready. */
@Injectable()
export class Loader {
  /** Free memory means nothing while another model is loading. */
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly bus: Bus,
    private readonly memory: Memory,
    private readonly processes: ServerProcesses,
    private readonly store: EngineStore,
    private readonly survey: Survey,
  ) {}

  async load(loaded: Loaded, neighbours: Neighbours): Promise<void> {
    const { serving } = loaded;
    await awaitDownloads(this.bus, loaded);
    const support = await this.survey.of(serving.engine, serving, neighbours.ollama());
    requireReady(support, loaded.state.mayPull);
    const { image } = support;
    const hardware = await this.memory.hardware();
    const isServer = serving.backend === ollamaServerId;
    const server = modelServerOf(serving);
    if (image && !server) await this.processes.fetchImage(loaded, image);
    if (isServer)
      return this.run(loaded, {
        weights: undefined,
        metadata: undefined,
        fit: undefined,
        cards: cardsOf(hardware, undefined),
        image,
      });

    const { weights, metadata } = await weightsOf(this.bus, serving, hardware.gpus[0]?.vendor);
    // Refused before Ollama is started, or handed a copy.
    if (metadata) await this.judge(loaded, weights, metadata, neighbours);
    if (server) await this.handTo(loaded, support.origin ?? (await neighbours.startOllama(loaded)).origin, weights);

    loaded.report('queued', 'Waiting for another model to load');
    await abortable(loaded.signal, (begin) =>
      this.inTurn(async () => {
        begin();
        const fit = metadata && (await this.roomFor(loaded, weights, metadata, neighbours));
        loaded.update({
          gpus: fit?.gpus ?? [],
          ramMiB: fit?.ramMiB ?? 0,
          contextTokens: fit?.contextTokens ?? serving.contextTokens,
        });
        const tookMiB = server
          ? await this.loadInto(server, loaded, hardware, fit)
          : await this.run(loaded, { weights, metadata, fit, cards: cardsOf(hardware, fit), image }).then(async () =>
              measuredMiB(serving.engine, (await this.processes.inspect(loaded, true)).log),
            );
        if (fit && tookMiB)
          await this.store.correct(correctionKey(serving.engine, weights?.id ?? serving.model), tookMiB - fit.totalMiB);
        // Within the turn, so that the next load counts it.
        loaded.report('running', 'Running');
      }),
    );
  }

  /** Throws if it is too big. */
  async requireFit(serving: Serving, neighbours: Neighbours): Promise<void> {
    const { weights, metadata } = await weightsOf(this.bus, serving, undefined);
    if (metadata) await this.judge({ serving }, weights, metadata, neighbours);
  }

  private async run(loaded: Loaded, setting: Parameters<ServerProcesses['launch']>[1]): Promise<void> {
    loaded.report('loading', `Loading in ${engineTitles[loaded.serving.engine]}`);
    await this.processes.launch(loaded, setting, () => this.store.save(loaded));
    await this.processes.untilHealthy(loaded);
  }

  private async handTo(loaded: Loaded, origin: string, weights: Model | undefined): Promise<void> {
    const servedAs = weights && importedName(loaded.serving.backend, weights);
    loaded.update({ port: Number(new URL(origin).port), servedAs });
    if (!servedAs || (await modelServers.ollama.models(origin))?.some(({ name }) => name === servedAs)) return;
    loaded.report('downloading', 'Copying the weights into Ollama');
    await importIntoOllama(origin, servedAs, weights, loaded.signal);
  }

  /** Resolves with what it took, as far as the server says. */
  private async loadInto(
    server: ModelServer,
    loaded: Loaded,
    { gpus: [card] }: Hardware,
    fit: Fit | undefined,
  ): Promise<number | undefined> {
    const { servedAs = loaded.serving.model, contextTokens } = loaded.state;
    loaded.report('loading', `Loading in ${engineTitles[loaded.serving.engine]}`);
    const wasLoaded = (await server.memoryOf(loaded.origin, servedAs)) !== undefined;
    loaded.update({ wasLoaded });
    await this.store.save(loaded);
    if (!wasLoaded) await server.load(loaded.origin, servedAs, contextTokens, loaded.signal);
    const { totalMiB = 0, gpuMiB = card ? totalMiB : 0 } = (await server.memoryOf(loaded.origin, servedAs)) ?? {};
    if (!fit)
      loaded.update({ gpus: card && gpuMiB ? [{ index: card.index, mib: gpuMiB }] : [], ramMiB: totalMiB - gpuMiB });
    // Ollama counts its buffers, and not what the GPU's runtime takes.
    return totalMiB && totalMiB + ((fit?.gpus.length ?? 0) * gpuRuntimeBytes) / MiB;
  }

  private async judge(
    { serving }: Pick<Loaded, 'serving'>,
    weights: Model | undefined,
    metadata: ModelMetadata,
    neighbours: Neighbours,
  ): Promise<Fit & { unloads: string[] }> {
    const { engine, contextTokens, useAllGpus, model } = serving;
    const fit = (await this.memory.judge(neighbours.residents()))({
      id: weights?.id ?? model,
      metadata,
      engine,
      contextTokens,
      useAllGpus,
    });
    if (fit.contextTokens > fit.trainedContext)
      throw new OrchestratorError(
        'too_large',
        `${model} was trained on ${String(fit.trainedContext)} tokens of context, and can use no more.`,
        'Choose a shorter context.',
      );
    if (fit.verdict !== 'too_big') return fit;
    const shorter =
      fit.longestContext > 0
        ? `A context of ${String(fit.longestContext)} tokens would fit.`
        : 'Pick a smaller model or quantisation, or close other programs.';
    throw new OrchestratorError('too_large', fit.reason, shorter);
  }

  private async roomFor(
    loaded: Loaded,
    weights: Model | undefined,
    metadata: ModelMetadata,
    neighbours: Neighbours,
  ): Promise<Fit> {
    const since = Date.now();
    this.memory.forgetReading();
    try {
      for (;;) {
        const fit = await this.judge(loaded, weights, metadata, neighbours);
        loaded.signal.throwIfAborted();
        if (fit.unloads.length === 0) return fit;
        const busy = neighbours
          .residents()
          .filter(({ backend, busy: isBusy }) => isBusy && fit.unloads.includes(backend));
        loaded.report(
          'queued',
          `${busy.length > 0 ? 'Waiting for the memory of' : 'Unloading'} ${fit.unloads.join(', ')}`,
        );
        if (Date.now() - since > fairnessMs) neighbours.drain(fit.unloads);
        await (busy.length > 0
          ? sleep(100, undefined, { signal: loaded.signal })
          : Promise.all(fit.unloads.map((backend) => neighbours.stop(backend))));
      }
    } finally {
      neighbours.drain([]);
    }
  }
}

/** A message may start a model, but only an approved start fetches an engine. */
function requireReady({ engine, usable, fetches, note }: Support, mayPull = false): void {
  if (!usable) throw new OrchestratorError('conflict', `${engineTitles[engine]} cannot run here.`, note);
  if (fetches === 'build' || (fetches && !mayPull))
    throw new OrchestratorError(
      'not_found',
      `${engineTitles[engine]} is not installed.`,
      'Start the model from Local models, which says what is missing and can fetch it.',
    );
}

/** With no fit, every card. */
function cardsOf({ gpus }: Hardware, fit: Fit | undefined): Launch['cards'] {
  return gpus
    .map((gpu, ordinal) => ({ ...gpu, ordinal }))
    .filter(({ index }) => !fit || fit.gpus.some((used) => used.index === index));
}

/** Gives up on `work` at an abort, unless it has begun: then it is left to notice by itself, and waited for. */
function abortable(signal: AbortSignal, work: (begin: () => void) => Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal.reason as Error);
    signal.throwIfAborted();
    signal.addEventListener('abort', giveUp);
    work(() => {
      signal.removeEventListener('abort', giveUp);
      signal.throwIfAborted();
    }).then(resolve, reject);
  });
}
