import { randomUUID } from 'node:crypto';
import { connect, type NatsConnection } from '@nats-io/transport-node';
import { connectionOptions, Layout, TicketSigner } from '@orchestrator/common/disk';
import {
  type Action,
  type ActionOf,
  type Arguments,
  type BusReply,
  type Download,
  OrchestratorError,
  type Output,
  store,
  subjectOf,
} from '@orchestrator/proto';
import { eventually } from './eventually.ts';
import type { Stack } from './stack.ts';

type Procedures = typeof store;

/** Calls model-downloader as the gateway does: with its bus login, and tickets signed by its key. */
export class StoreBus {
  readonly layout: Layout;
  readonly #bus: NatsConnection;

  private constructor(layout: Layout, bus: NatsConnection) {
    this.layout = layout;
    this.#bus = bus;
  }

  static async connect({ env }: Stack) {
    const layout = new Layout('.', env);
    return new StoreBus(layout, await connect(connectionOptions(layout, 'gateway')));
  }

  async call<Name extends keyof Procedures>(name: Name, input: Arguments<Procedures[Name]>) {
    const subject = subjectOf(store[name]);
    const request = JSON.stringify({ id: '1', pattern: subject, data: { input } });
    const { response } = (await this.#bus.request(subject, request, { timeout: 45_000 })).json<{
      response: BusReply;
    }>();
    if ('problem' in response) throw OrchestratorError.from(response.problem);
    return store[name].output.parse(response.output) as Output<Procedures[Name]>;
  }

  ticket(action: Action) {
    return new TicketSigner(this.layout).issue(action);
  }

  enqueue(action: ActionOf<'download' | 'pull' | 'fetch_engine'>, id: string = randomUUID()) {
    return this.call('enqueue', { id, action, ticket: this.ticket(action) });
  }

  /** Plans a download and queues it. */
  async begin(modelId: string, options: Omit<Arguments<Procedures['plan']>, 'modelId'> = {}) {
    const { action } = await this.call('plan', { modelId, ...options });
    if (!action) throw new Error(`${modelId} is stored already.`);
    return this.enqueue(action);
  }

  async download(...plan: Parameters<StoreBus['begin']>) {
    return this.ended(await this.begin(...plan));
  }

  /** The job, once `condition` holds for it. */
  until({ id }: Download, condition: (job: Download) => boolean, withinMs?: number) {
    return eventually(async () => {
      const job = (await this.call('downloads', {})).find((each) => each.id === id)!;
      if (!condition(job)) throw new Error(`It is still ${JSON.stringify(job)}`);
      return job;
    }, withinMs);
  }

  ended(job: Download, withinMs?: number) {
    return this.until(job, ({ status }) => status !== 'queued' && status !== 'running', withinMs);
  }

  delete(dest: string) {
    const action = { kind: 'delete_model', modelId: dest, dest } as const;
    return this.call('delete', { action, ticket: this.ticket(action) });
  }

  close() {
    return this.#bus.close();
  }
}
