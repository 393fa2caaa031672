import {
  type Arguments,
  type Download,
  type EngineKind,
  type Operation,
  type Operations,
  operations,
  type Output,
  type Problem,
  toProblem,
} from '@orchestrator/proto';
import type { Attempts } from '../state/attempts.svelte.ts';
import { session } from '../state/session.svelte.ts';

const pollMs = { busy: 500, idle: 2000 };

/** What the Local models page shows, kept current for as long as it is open. */
export class LocalModels {
  machine = $state.raw<Output<Operations['list_engines']>>();
  library = $state.raw<Output<Operations['list_local_models']>>();
  downloads = $state.raw<Download[]>([]);
  /** The engine that the user has picked. */
  engine = $state<EngineKind>();
  /** What the model that the user is looking at would take. */
  preview = $state.raw<Output<Operations['fit_model']>>();
  /** The row that is open, in whichever list. */
  opened = $state<string>();
  unreachable = $state.raw<Problem>();
  private libraryKey = '';
  private asked = 0;
  private shown = 0;

  async follow(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      if (document.visibilityState === 'visible') await this.refresh();
      const busy =
        this.downloads.some(({ status }) => status === 'running' || status === 'queued') ||
        this.machine?.instances.some(({ phase }) => !['running', 'stopped', 'error'].includes(phase)) ||
        this.machine?.compiles.some(({ downloading }) => downloading);
      await new Promise((resolve) => setTimeout(resolve, busy ? pollMs.busy : pollMs.idle));
    }
  }

  /** A failure is kept in `attempts`, beside whatever was pressed. */
  act<O extends Operation>(attempts: Attempts, operation: O, input: Arguments<O>): Promise<boolean> {
    return attempts.run(async () => {
      await session.client.call(operation, input);
      this.libraryKey = '';
      await this.refresh();
    });
  }

  async refresh(): Promise<void> {
    const turn = ++this.asked;
    try {
      const { client } = session;
      const [machine, downloads] = await Promise.all([
        client.call(operations.list_engines, {}),
        client.call(operations.list_downloads, {}),
      ]);
      // The library changes only when one of these does.
      const key = JSON.stringify([
        this.engine,
        machine.instances.map(({ backend, phase }) => backend + phase),
        downloads.map(({ status }) => status),
      ]);
      const library =
        key === this.libraryKey
          ? this.library
          : await client.call(operations.list_local_models, { engine: this.engine });
      if (turn > this.shown)
        Object.assign(this, { machine, downloads, library, libraryKey: key, shown: turn, unreachable: undefined });
    } catch (error) {
      this.unreachable = toProblem(error);
    }
  }
}
