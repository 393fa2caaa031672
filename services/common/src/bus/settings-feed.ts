import { setTimeout as sleep } from 'node:timers/promises';
import { settingsOf, type Shares } from '@orchestrator/proto';
import type { Bus } from './bus.ts';

const retryMs = 250;

/** A service's share of the settings. The last one received stays in force while the gateway is away. */
export class SettingsFeed<Service extends keyof Shares> {
  private latest: Promise<Shares[Service]> | undefined;
  private known: Shares[Service] | undefined;

  constructor(
    private readonly bus: Bus,
    private readonly service: Service,
  ) {
    bus.subscribe('settings.changed', () => this.forget());
    bus.on('reconnect', () => this.forget());
  }

  forget(): void {
    this.latest = undefined;
  }

  /** The same object until the settings change. Waits for the gateway only if it has never answered. */
  current(): Promise<Shares[Service]> {
    return (this.latest ??= this.fetch());
  }

  private async fetch(): Promise<Shares[Service]> {
    for (;;) {
      try {
        return (this.known = (await this.bus.call(settingsOf(this.service), {})) as Shares[Service]);
      } catch (error) {
        if (this.bus.connection.isClosed()) throw error;
        if (this.known) {
          this.latest = undefined;
          return this.known;
        }
        await sleep(retryMs);
      }
    }
  }
}
