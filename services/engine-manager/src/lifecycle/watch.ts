import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy, Optional } from '@nestjs/common';
import { ServiceContext, SettingsFeed } from '@orchestrator/common';
import { ollamaServerId } from '@orchestrator/proto';
import { modelServerOf } from '../drivers/model-servers.ts';
import { ServerProcesses } from '../drivers/server-processes.ts';
import { Spawner } from '../host/spawner.ts';
import { EngineStore } from './engine.store.ts';
import { Engines } from './engines.ts';
import { Loaded } from './loaded.ts';
import { Loader } from './loader.ts';

const lookEveryMs = 1000;
/** Each look at Ollama or LM Studio is a line in its log. */
const looksPerQuestion = 10;

/** Keeps what we believe true of the engines: adopts them after a crash, notices their end, and unloads idle ones. */
@Injectable()
export class Watch implements OnApplicationBootstrap, OnModuleDestroy {
  private looks = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly context: ServiceContext,
    private readonly engines: Engines,
    private readonly loader: Loader,
    private readonly processes: ServerProcesses,
    private readonly settings: SettingsFeed<'engine-manager'>,
    private readonly store: EngineStore,
    @Optional() private readonly spawner?: Spawner,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    for (const loaded of (await this.store.states()).map((state) => new Loaded(state))) {
      loaded.update({ phase: 'loading', detail: 'Being found again after a restart' });
      this.engines.follow(loaded, () => this.adopt(loaded));
    }
    this.lookSoon();
  }

  async onModuleDestroy(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const loaded of this.engines.all.values()) if (loaded.state.wasLoaded) loaded.update({ port: undefined });
    // A start that waits for a download goes on with it next time.
    for (const [backend, loaded] of this.engines.all) {
      if (loaded.state.jobs.length === 0 || loaded.hasEnded) continue;
      loaded.cancel();
      this.engines.all.delete(backend);
    }
    // Ctrl-C ends the bus too, so a spawner in this process is told directly.
    for (const loaded of this.spawner ? this.engines.all.values() : [])
      if (loaded.state.runsIn === 'host') loaded.update({ runsIn: undefined });
    await Promise.allSettled([
      this.spawner?.onModuleDestroy(),
      ...this.engines.all.keys().map((backend) => this.engines.stop(backend)),
    ]);
  }

  /** One that is gone is started again only if its start had not been finished, or a message waits for it. */
  private async adopt(loaded: Loaded): Promise<void> {
    await this.context.started.promise;
    let alive: boolean | undefined;
    // The spawner or Docker may come up after us.
    while ((alive = await this.isAlive(loaded)) === undefined) await sleep(100, undefined, { signal: loaded.signal });
    if (alive) return loaded.state.runsIn ? this.processes.untilHealthy(loaded) : undefined;
    if (loaded.state.approvalId || loaded.users > 0) return this.loader.load(loaded, this.engines);
    void this.engines.stop(loaded.serving.backend).catch(() => undefined);
  }

  private lookSoon(): void {
    this.timer = setTimeout(() => {
      this.looks++;
      const looks = [...this.engines.all.values()].map((loaded) =>
        this.look(loaded).catch((error: unknown) => this.context.log.warn({ err: error }, 'engine not checked')),
      );
      void Promise.all(looks).then(() => this.timer && this.lookSoon());
    }, lookEveryMs);
  }

  private async look(loaded: Loaded): Promise<void> {
    const { backend } = loaded.serving;
    // A stop that failed, as when Docker was away, is tried until it works.
    if (loaded.state.phase === 'stopping' && !loaded.stopping) return this.engines.stop(backend).catch(() => undefined);
    if (loaded.state.phase !== 'running') return;
    await this.engines.register(loaded);
    const { idleMs } = await this.settings.current();
    const asks = loaded.state.runsIn !== undefined || this.looks % looksPerQuestion === 0;
    const gone = asks && !((await this.isAlive(loaded)) ?? (await this.processes.answers(loaded)));
    if (loaded.signal.aborted) return;
    if (gone && loaded.state.runsIn) return this.bury(loaded);
    const idle =
      backend !== ollamaServerId && !loaded.state.wasLoaded && idleMs > 0 && Date.now() - loaded.lastUsedAt > idleMs;
    if (loaded.users === 0 && (gone || idle)) await this.engines.stop(backend);
  }

  /** The models that were loaded into a server end with it, so that the next message starts it again. */
  private async bury(dead: Loaded): Promise<void> {
    const inside = [...this.engines.all.values()].filter(
      (other) => modelServerOf(other.serving) && other !== dead && other.state.port === dead.state.port,
    );
    await Promise.all([
      this.engines.stop(dead.serving.backend, await this.processes.whyEnded(dead)),
      ...inside.map(({ serving }) => this.engines.stop(serving.backend)),
    ]);
  }

  /** Undefined if that cannot be told now. */
  private async isAlive(loaded: Loaded): Promise<boolean | undefined> {
    const { port, servedAs = loaded.serving.model } = loaded.state;
    const server = modelServerOf(loaded.serving);
    if (server) return port !== undefined && (await server.memoryOf(loaded.origin, servedAs)) !== undefined;
    return (await this.processes.inspect(loaded, false).catch(() => undefined))?.alive;
  }
}
