import { type Operations, operations, type Output } from '@orchestrator/proto';
import { session } from './session.svelte.ts';

/** The backends and the state of the config. */
class Catalog {
  current = $state.raw<Output<Operations['list_agents']>>();

  /** A failure keeps the last answer: the event stream is what reports being offline. */
  async refresh(): Promise<void> {
    this.current = await session.client.call(operations.list_agents, {}).catch(() => this.current);
  }
}

export const catalog = new Catalog();
