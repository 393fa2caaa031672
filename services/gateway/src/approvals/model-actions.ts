import { Injectable } from '@nestjs/common';
import { Bus, derivedId, TicketSigner } from '@orchestrator/common';
import { type ActionOf, engines, type Instance, OrchestratorError, type Serving, store } from '@orchestrator/proto';
import { withoutEntries } from '../settings/edit-config.ts';
import { Settings } from '../settings/settings.ts';

type Fetch = ActionOf<'download' | 'pull' | 'fetch_engine' | 'fetch_update'>;
type OnEngine = ActionOf<'start' | 'stop' | 'compile' | 'delete_compiled'>;

export function jobIdOf(approvalId: string, index: number): string {
  return derivedId(approvalId, String(index));
}

/** Carries out what has been approved for local models. Each is safe to repeat. */
@Injectable()
export class ModelActions {
  constructor(
    private readonly bus: Bus,
    private readonly settings: Settings,
    private readonly signer: TicketSigner,
  ) {}

  /** Resolves with the outcome, in words. */
  async act(approvalId: string, action: Fetch | OnEngine | ActionOf<'delete_model'>): Promise<string> {
    switch (action.kind) {
      case 'download':
      case 'pull':
      case 'fetch_engine':
      case 'fetch_update':
        await this.enqueue(jobIdOf(approvalId, 0), action);
        return 'The download has begun.';
      case 'start': {
        await this.requireSameModel(action.serving);
        const jobs = await Promise.all(
          action.fetches.map((fetch, index) => this.enqueue(jobIdOf(approvalId, index), fetch)),
        );
        await this.onEngine(approvalId, action, jobs);
        return `${action.serving.backend} is starting.`;
      }
      case 'stop':
        await this.stop(approvalId, action);
        return action.remove ? 'Removed.' : 'Stopped.';
      case 'compile':
        await this.onEngine(approvalId, action);
        return 'The compile has begun.';
      case 'delete_model':
        await this.removeUsers(approvalId, ({ weights }) => weights === action.modelId || weights === action.dest);
        await this.bus.call(store.delete, { action, ticket: this.signer.issue(action) });
        return 'Deleted.';
      case 'delete_compiled':
        await this.removeUsers(approvalId, ({ engine, model }) => engine === 'lateinfer' && model === action.model);
        await this.onEngine(approvalId, action);
        return 'Deleted.';
    }
  }

  /** The id was free when the start was asked for, which may be long ago. */
  private async requireSameModel({ backend, weights, model }: Serving): Promise<void> {
    const ours = (await this.bus.call(engines.instances, {})).find((instance) => instance.backend === backend);
    const taken = ours
      ? (ours.weights ?? ours.model) !== (weights ?? model)
      : this.settings.shares.router.backends.some(({ id }) => id === backend);
    if (taken)
      throw new OrchestratorError(
        'conflict',
        `${backend} now stands for another model.`,
        'Reject this, and ask for the start again.',
      );
  }

  private async enqueue(id: string, action: Fetch): Promise<string> {
    return (await this.bus.call(store.enqueue, { id, action, ticket: this.signer.issue(action) })).id;
  }

  private async onEngine(approvalId: string, action: OnEngine, jobs: string[] = []): Promise<void> {
    await this.bus.call(engines.act, { approvalId, action, jobs, ticket: this.signer.issue(action) });
  }

  private async stop(approvalId: string, action: ActionOf<'stop'>): Promise<void> {
    await this.onEngine(approvalId, action);
    const added = this.settings.shares['engine-manager'].served
      .map(({ backend }) => backend)
      .filter((backend) => action.backends.includes(backend));
    if (action.remove && added.length > 0) this.settings.saveConfig((text) => withoutEntries(text, 'backends', added));
  }

  private async removeUsers(approvalId: string, uses: (instance: Instance) => boolean): Promise<void> {
    const backends = (await this.bus.call(engines.instances, {})).filter(uses).map(({ backend }) => backend);
    if (backends.length > 0) await this.stop(approvalId, { kind: 'stop', backends, remove: true });
  }
}
