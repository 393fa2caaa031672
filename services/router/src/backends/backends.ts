import { Injectable } from '@nestjs/common';
import { Bus, ServiceContext, SettingsFeed } from '@orchestrator/common';
import type { BackendSettings, BackendStatus, Problem } from '@orchestrator/proto';
import { Backend } from './backend.ts';
import { backendFailure } from './failures.ts';

@Injectable()
export class Backends {
  private readonly bySettings = new WeakMap<BackendSettings, Backend>();

  constructor(
    private readonly context: ServiceContext,
    private readonly settings: SettingsFeed<'router'>,
    private readonly bus: Bus,
  ) {
    bus.subscribe('router.engines_changed', () => {
      this.all().then(
        (backends) => {
          for (const backend of backends) backend.forgetStatus();
          bus.publish('events', { type: 'catalog.changed' });
        },
        () => undefined,
      );
    });
    bus.subscribe('router.rest', ({ backend, ...shared }) => {
      this.get(backend).then(
        ({ rest }) => Object.assign(rest, shared),
        () => undefined,
      );
    });
  }

  /** Those that can chat, in the config's order. */
  async all(): Promise<Backend[]> {
    const { embedding } = await this.settings.current();
    return (await this.withEmbedder()).filter(({ settings }) => settings.id !== embedding?.backend || embedding.model);
  }

  /** A reload makes new ones, while replies in progress keep theirs. */
  private async withEmbedder(): Promise<Backend[]> {
    const { backends } = await this.settings.current();
    return backends.map((settings) => {
      const backend = this.bySettings.get(settings) ?? this.create(settings);
      this.bySettings.set(settings, backend);
      return backend;
    });
  }

  create(settings: BackendSettings): Backend {
    return new Backend(settings, { bus: this.bus, dataDir: this.context.dataDir });
  }

  async get(id: string): Promise<Backend> {
    const backend = (await this.withEmbedder()).find(({ settings }) => settings.id === id);
    if (!backend) throw backendFailure(`There is no backend ${id} in the config.`, 'Pick another backend.');
    return backend;
  }

  async statuses(): Promise<BackendStatus[]> {
    return Promise.all((await this.all()).map((backend) => backend.fullStatus()));
  }

  /** Has every replica leave a backend alone, and says for how long. */
  rest({ rest, settings }: Backend, namedMs: number | undefined): Partial<Problem> {
    rest.begin(namedMs);
    this.bus.publish('router.rest', { backend: settings.id, until: rest.until, named: rest.named });
    return rest.advice();
  }
}
