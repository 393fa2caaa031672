import { once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Bus, reportProblem, ServiceContext, SettingsFeed } from '@orchestrator/common';
import { engines, type Instance, ollamaServerId, OrchestratorError, type Serving } from '@orchestrator/proto';
import { modelServerOf } from '../drivers/model-servers.ts';
import { deleteImports } from '../drivers/ollama-import.ts';
import { ServerProcesses } from '../drivers/server-processes.ts';
import { EngineStore } from './engine.store.ts';
import { Loaded, type LoadedState } from './loaded.ts';
import { Loader, type Neighbours } from './loader.ts';
import type { Resident } from './make-room.ts';
import { Memory } from './memory.ts';

/** A model between two turns of one reply is not idle. */
const lingerMs = 1000;
const logKept = 64_000;

/** The models that we run: every start and every stop goes through here. */
@Injectable()
export class Engines implements Neighbours {
  readonly all = new Map<string, Loaded>();

  constructor(
    private readonly context: ServiceContext,
    private readonly bus: Bus,
    private readonly loader: Loader,
    private readonly memory: Memory,
    private readonly processes: ServerProcesses,
    private readonly settings: SettingsFeed<'engine-manager'>,
    private readonly store: EngineStore,
  ) {}

  async instances(): Promise<Instance[]> {
    const { served } = await this.settings.current();
    const added = served.map((serving) => {
      const loaded = this.all.get(serving.backend);
      return (
        loaded && loaded.state.phase !== 'stopped'
          ? loaded
          : Loaded.of(serving, { phase: 'stopped', detail: 'Stopped' })
      ).view();
    });
    const others = [...this.all].filter(
      ([backend, { state }]) => state.phase !== 'stopped' && !served.some((serving) => serving.backend === backend),
    );
    return [...added, ...others.map(([, loaded]) => loaded.view())];
  }

  /** Resolves once the start is on disk. One that is under way with the same settings goes on. */
  async start(serving: Serving, more: Partial<LoadedState> = {}): Promise<Loaded> {
    for (let known = this.all.get(serving.backend); known && !known.hasEnded; known = this.all.get(serving.backend)) {
      if (!known.stopping && runsAs(known, serving)) {
        known.update({
          approvalId: more.approvalId ?? known.state.approvalId,
          borrowed: known.state.borrowed && more.borrowed,
        });
        await this.register(known);
        return known;
      }
      if (known.state.phase === 'running') await this.loader.requireFit(serving, this);
      await this.stop(serving.backend);
    }
    const loaded = Loaded.of(serving, more);
    const saved = this.store.save(loaded);
    this.follow(loaded, () => saved.then(() => this.loader.load(loaded, this)));
    await saved;
    return loaded;
  }

  /** Tracks a model through `work`, after which it is running or has failed. */
  follow(loaded: Loaded, work: () => Promise<void>): void {
    this.all.set(loaded.serving.backend, loaded);
    loaded.starting = work()
      .then(async () => {
        loaded.signal.throwIfAborted();
        loaded.lastUsedAt = Date.now();
        loaded.report('running', 'Running');
        // It may be answering by now, and what was stored at its launch is enough to find it again.
        await this.store.save(loaded).catch(this.store.noteFailure);
        await this.register(loaded);
        this.announce();
      })
      .catch((error: unknown) => {
        if (!loaded.signal.aborted) void this.stop(loaded.serving.backend, error).catch(() => undefined);
      });
  }

  /** Safe to repeat. It also cancels a start. With a `cause`, the model is left in error. */
  stop(backend: string, cause?: unknown): Promise<void> {
    const loaded = this.all.get(backend);
    if (!loaded || loaded.hasEnded) {
      this.all.delete(backend);
      return Promise.resolve();
    }
    return (loaded.stopping ??= this.end(loaded, cause).finally(() => (loaded.stopping = undefined)));
  }

  /** Starts an added model if need be, and keeps it loaded until `signal` aborts. */
  async use(backend: string, signal: AbortSignal, onWait: (detail: string) => void): Promise<Loaded> {
    for (;;) {
      const known = this.all.get(backend);
      if (known && !known.hasEnded && (known.draining || known.stopping)) {
        onWait('Waiting for its turn in memory');
        await once(known, 'change', { signal });
        continue;
      }
      const loaded = known && !known.hasEnded ? known : await this.start(await this.servingOf(backend));
      signal.throwIfAborted();
      loaded.users++;
      signal.addEventListener('abort', () => {
        loaded.users--;
        loaded.lastUsedAt = Date.now();
      });
      return this.whenRunning(loaded, signal, onWait);
    }
  }

  /** A failure is tried again by the watch. */
  async register(loaded: Loaded): Promise<void> {
    const { approvalId, phase, port = 0, contextTokens } = loaded.state;
    if (!approvalId || phase !== 'running') return;
    try {
      if (loaded.serving.backend !== ollamaServerId)
        await this.bus.call(engines.register, { approvalId, port, contextTokens });
      loaded.update({ approvalId: undefined });
      await this.store.save(loaded);
      if (!loaded.stopping) loaded.report('running', 'Running');
    } catch (error) {
      if (!loaded.stopping)
        loaded.report('running', `Running, but not yet a backend. ${reportProblem(this.context.log, error).error}`);
    }
  }

  residents(): Resident[] {
    const present = [...this.all].filter(
      ([backend, { state }]) => backend !== ollamaServerId && (state.phase === 'running' || state.phase === 'stopping'),
    );
    return present.map(([backend, { state, users, lastUsedAt }]) => ({
      backend,
      gpus: state.gpus,
      ramMiB: state.ramMiB,
      lastUsedAt,
      busy: users > 0 || Date.now() - lastUsedAt < lingerMs,
    }));
  }

  ollama(): Loaded | undefined {
    return this.all.get(ollamaServerId);
  }

  async startOllama(wanted: Loaded): Promise<Loaded> {
    const { runtime, image, port } = wanted.serving;
    const known = this.ollama();
    const server =
      known && !known.hasEnded && !known.stopping
        ? known
        : await this.start(
            { backend: ollamaServerId, engine: 'ollama', model: '', runtime, image, port },
            { borrowed: true, mayPull: wanted.state.mayPull },
          );
    return this.whenRunning(server, wanted.signal, (detail) => wanted.report('queued', detail));
  }

  drain(backends: string[]): void {
    for (const [backend, loaded] of this.all) {
      if (loaded.draining === backends.includes(backend)) continue;
      loaded.draining = !loaded.draining;
      loaded.emit('change');
    }
  }

  private async whenRunning(loaded: Loaded, signal: AbortSignal, onWait: (detail: string) => void): Promise<Loaded> {
    while (loaded.state.phase !== 'running') {
      if (loaded.problem) throw OrchestratorError.from(loaded.problem);
      if (loaded.hasEnded)
        throw new OrchestratorError(
          'backend_failed',
          `${loaded.serving.backend} was stopped while it loaded.`,
          'Send the message again.',
        );
      onWait(loaded.state.detail);
      await once(loaded, 'change', { signal });
    }
    return loaded;
  }

  private async servingOf(backend: string): Promise<Serving> {
    const serving = (await this.settings.current()).served.find((added) => added.backend === backend);
    if (serving) return serving;
    throw new OrchestratorError('not_found', `${backend} is no longer in the config.`, 'Pick another backend.');
  }

  private async end(loaded: Loaded, cause: unknown): Promise<void> {
    const { backend, engine, model } = loaded.serving;
    loaded.cancel();
    loaded.report('stopping', 'Stopping');
    await loaded.starting;
    loaded.report('stopping', 'Stopping');
    const server = modelServerOf(loaded.serving);
    const { port, servedAs = model } = loaded.state;
    loaded.lastLog = await this.logOf(loaded);
    if (server && port) {
      await server.unload(loaded.origin, servedAs).catch(async (error: unknown) => {
        if (await server.memoryOf(loaded.origin, servedAs)) throw error;
      });
    }
    await this.processes.stop(loaded);
    await this.store.forget(loaded);
    if (engine === 'ollama' && backend !== ollamaServerId) {
      const ollama = this.ollama();
      if (ollama) loaded.lastLog = await this.logOf(ollama);
      // Ollama's copy is as large as the weights.
      if (loaded.leavesForGood || (cause && loaded.state.approvalId))
        await deleteImports(loaded.origin, [backend]).catch(() => undefined);
      const needed = [...this.all.values()].some(
        (other) => other !== this.ollama() && other.serving.engine === 'ollama' && !other.hasEnded && !other.stopping,
      );
      if (!needed && this.ollama()?.state.borrowed) await this.stop(ollamaServerId);
    }
    loaded.problem = cause === undefined ? undefined : reportProblem(this.context.log, cause);
    loaded.report(loaded.problem ? 'error' : 'stopped', loaded.problem ? 'Failed' : 'Stopped');
    this.announce();
  }

  private async logOf(loaded: Loaded): Promise<string> {
    return (await this.processes.inspect(loaded, true).catch(() => undefined))?.log.slice(-logKept) ?? '';
  }

  private announce(): void {
    this.memory.forgetReading();
    this.bus.publish('router.engines_changed', {});
  }
}

/** The port is only a preference, and a context that is not given is any. */
function runsAs({ serving: known, state }: Loaded, wanted: Serving): boolean {
  const essentials = (serving: Serving): unknown =>
    JSON.parse(JSON.stringify({ ...serving, port: undefined, contextTokens: undefined }));
  return (
    isDeepStrictEqual(essentials(known), essentials(wanted)) &&
    [undefined, known.contextTokens, state.contextTokens].includes(wanted.contextTokens)
  );
}
