import {
  AckPolicy,
  type ConsumerMessages,
  DiscardPolicy,
  jetstream,
  JetStreamApiError,
  type JetStreamClient,
  type JsMsg,
  RetentionPolicy,
  StorageType,
} from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import type { Logger } from '../logging.ts';
import type { Bus } from './bus.ts';

/** A job whose worker has been silent this long goes to another replica. */
const leaseMs = 4000;
const renewMs = 1000;
const retryMs = 1000;
const sweepMs = 5000;
const consumerName = 'workers';
/** JetStream's refusal to store a second message on a job's subject. */
const alreadyQueuedCode = 10077;

export interface Worker {
  /** The jobs that should be in the queue, according to the database. */
  unfinished(): Promise<string[]>;
  /** Must be safe to call twice for one job. `later` hands the job back. */
  work(id: string): Promise<'done' | 'later'>;
}

/**
 * Shares long jobs between replicas. The queue holds ids only and lives in memory:
 * the database is the record, and a sweep puts back whatever the bus has lost.
 */
export class WorkQueue {
  private readonly jetStream: JetStreamClient;
  private deliveries: Promise<ConsumerMessages> | undefined;
  private sweeper: NodeJS.Timeout | undefined;

  constructor(
    private readonly bus: Bus,
    private readonly name: string,
    private readonly log: Logger,
  ) {
    this.jetStream = jetstream(bus.connection);
  }

  async start(worker: Worker): Promise<void> {
    this.sweeper = setInterval(() => void this.sweep(worker), sweepMs);
    this.bus.on('reconnect', () => {
      this.stopDeliveries();
      void this.sweep(worker);
    });
    await this.sweep(worker);
  }

  stop(): void {
    clearInterval(this.sweeper);
    this.stopDeliveries();
  }

  /** Does nothing for a job that is already queued. Never fails, since the next sweep makes up for a loss. */
  add(id: string): void {
    this.jetStream.publish(`jobs.${this.name}.${id}`).catch((error: unknown) => {
      if (error instanceof JetStreamApiError && error.code === alreadyQueuedCode) return;
      this.log.warn({ err: error, job: id }, 'job not queued yet');
    });
  }

  private async sweep(worker: Worker): Promise<void> {
    try {
      await (this.deliveries ??= this.consume(worker));
      for (const id of await worker.unfinished()) this.add(id);
    } catch (error) {
      this.stopDeliveries();
      this.log.warn({ err: error }, 'work queue unavailable');
    }
  }

  private async consume(worker: Worker): Promise<ConsumerMessages> {
    const manager = await this.jetStream.jetstreamManager(false);
    await manager.streams.add({
      name: this.name,
      subjects: [`jobs.${this.name}.*`],
      retention: RetentionPolicy.Workqueue,
      storage: StorageType.Memory,
      max_msgs_per_subject: 1,
      discard: DiscardPolicy.New,
      discard_new_per_subject: true,
    });
    await manager.consumers.add(this.name, {
      durable_name: consumerName,
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(leaseMs),
      max_ack_pending: -1,
    });
    const consumer = await this.jetStream.consumers.get(this.name, consumerName);
    return consumer.consume({ callback: (message) => void this.deliver(worker, message) });
  }

  private stopDeliveries(): void {
    this.deliveries
      ?.then((deliveries) => {
        deliveries.stop();
      })
      .catch(() => undefined);
    this.deliveries = undefined;
  }

  private async deliver(worker: Worker, message: JsMsg): Promise<void> {
    const id = message.subject.slice(message.subject.lastIndexOf('.') + 1);
    const renewal = setInterval(() => {
      if (!this.bus.connection.isClosed()) message.working();
    }, renewMs);
    const outcome = await worker.work(id).catch((error: unknown) => {
      this.log.error({ err: error, job: id }, 'job failed and will be tried again');
      return 'later' as const;
    });
    clearInterval(renewal);
    if (this.bus.connection.isClosed()) return;
    if (outcome === 'done') message.ack();
    else message.nak(retryMs);
  }
}
