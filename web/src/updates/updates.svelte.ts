import {
  type App,
  type Arguments,
  type Download,
  type Operation,
  operations,
  type Problem,
  product,
  toProblem,
  type Update,
  type UpdateFile,
  updateJobName,
} from '@orchestrator/proto';
import { Attempts } from '../state/attempts.svelte.ts';
import { session } from '../state/session.svelte.ts';

export interface Offer {
  app: App;
  file: UpdateFile;
}

const pollMs = 500;
const isActive = ({ status }: Download): boolean => status === 'queued' || status === 'running';

/** What the Updates page shows. Only `check` and `download` lead to a request that leaves this computer. */
export class Updates {
  all = $state.raw<Update[]>([{ app: 'orchestrator', current: product.version }, { app: 'late' }]);
  checked = $state(false);
  unreachable = $state.raw<Problem>();
  readonly attempts = new Attempts();
  private downloads = $state.raw<Download[]>([]);

  /** The latest download of an app, unless it was cancelled or has been overtaken. */
  downloadOf({ app, latest, file }: Update): Download | undefined {
    const job = this.downloads.find(({ modelId }) => modelId === updateJobName(app));
    if (job?.status !== 'done') return job?.status === 'cancelled' ? undefined : job;
    return file && latest && job.dest.split(/[/\\]/).includes(latest) ? job : undefined;
  }

  offers(...apps: App[]): Offer[] {
    return this.all.flatMap((update) => {
      const { app, file } = update;
      const job = this.downloadOf(update);
      return file && apps.includes(app) && !(job && isActive(job)) ? { app, file } : [];
    });
  }

  async follow(signal: AbortSignal): Promise<void> {
    await this.refresh();
    while (!signal.aborted) {
      if (this.downloads.some(isActive)) await this.refresh();
      await new Promise((resolve) => setTimeout(resolve, pollMs));
    }
  }

  check(): Promise<boolean> {
    return this.attempts.run(async () => {
      this.all = await session.client.call(operations.check_updates, {});
      this.checked = true;
    });
  }

  download(offers: Offer[]): Promise<boolean> {
    const begin = ({ app, file: { sha256 } }: Offer): Promise<unknown> =>
      session.client.call(operations.download_update, { app, sha256 }).finally(() => this.refresh());
    return this.attempts.run(() => Promise.all(offers.map(begin)));
  }

  act<O extends Operation>(attempts: Attempts, operation: O, input: Arguments<O>): Promise<boolean> {
    return attempts.run(() => session.client.call(operation, input).finally(() => this.refresh()));
  }

  private async refresh(): Promise<void> {
    try {
      this.downloads = await session.client.call(operations.list_downloads, {});
      this.unreachable = undefined;
    } catch (error) {
      this.unreachable = toProblem(error);
    }
  }
}
