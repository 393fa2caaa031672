import { Injectable } from '@nestjs/common';
import { SettingsFeed } from '@orchestrator/common';
import type { BackendSettings } from '@orchestrator/proto';
import { Backend } from './backend.ts';

@Injectable()
export class Backends {
  private readonly bySettings = new WeakMap<BackendSettings, Backend>();

  constructor(private readonly settings: SettingsFeed<'router'>) {}

  /** In the config's order. A reload makes new ones, while replies in progress keep theirs. */
  async all(): Promise<Backend[]> {
    const { backends } = await this.settings.current();
    return backends.map((settings) => {
      const backend = this.bySettings.get(settings) ?? new Backend(settings);
      this.bySettings.set(settings, backend);
      return backend;
    });
  }
}
