import type { NatsConnection, NodeConnectionOptions } from '@nats-io/transport-node';
import { ClientNats } from '@nestjs/microservices';
import {
  type Arguments,
  type BusReply,
  type BusRequest,
  type Caller,
  OrchestratorError,
  type Output,
  type Procedure,
  replicaHealthOf,
  type ServiceName,
  type Taken,
  subjectOf,
  type Topics,
} from '@orchestrator/proto';
import {
  exhaustMap,
  firstValueFrom,
  ignoreElements,
  interval,
  type Observable,
  of,
  Subject,
  switchMap,
  takeUntil,
  timeout,
} from 'rxjs';
import { currentRequestId, type Logger } from '../logging.ts';
import { callingSpan } from '../tracing/bus-spans.ts';
import { within } from '../tracing/spans.ts';
import { inboxOf } from './credentials.ts';
import { Outbox } from './outbox.ts';
import { StreamInbox } from './stream-inbox.ts';

const defaultDeadlineMs = 10_000;
/** A call with so long a deadline does not wait it out for a replica that has died. */
const watchedFromMs = 30_000;
const watchMs = 1000;

export interface CallOptions {
  caller?: Caller;
  replica?: string;
}

export function notAnswering({ service }: Procedure): OrchestratorError {
  return new OrchestratorError(
    'unavailable',
    `The ${service} service is not answering.`,
    'Try again in a moment. /health shows the state of each service.',
  ).with({ cause: 'service_away' });
}

/** A service's outgoing side of NATS: typed calls with deadlines, and broadcasts. */
export class Bus {
  isConnected = true;
  readonly outbox = new Outbox(
    () => this.connection.isClosed(),
    (error) => this.log.error({ err: error }, 'not published'),
  );
  readonly streamInbox: StreamInbox;
  private readonly disconnects = new Subject<void>();

  private constructor(
    private readonly client: ClientNats,
    readonly connection: NatsConnection,
    readonly service: ServiceName,
    private readonly log: Logger,
  ) {
    this.streamInbox = new StreamInbox(connection, inboxOf(service));
    this.on('disconnect', () => {
      this.isConnected = false;
      this.disconnects.next();
    });
    this.on('reconnect', () => (this.isConnected = true));
  }

  static async connect(service: ServiceName, options: NodeConnectionOptions, log: Logger): Promise<Bus> {
    const client = new ClientNats({ ...options });
    await client.connect();
    return new Bus(client, client.unwrap<NatsConnection>(), service, log);
  }

  call<P extends Procedure>(
    procedure: P,
    input: Arguments<P>,
    { caller, replica }: CallOptions = {},
  ): Promise<Output<P>> {
    return within(callingSpan(procedure), ({ traceParent }) =>
      this.send(procedure, { requestId: currentRequestId(), traceparent: traceParent, caller, input }, replica),
    );
  }

  private async send<P extends Procedure>(procedure: P, request: BusRequest, replica?: string): Promise<Output<P>> {
    const { deadlineMs = defaultDeadlineMs, service } = procedure;
    const subject = subjectOf(procedure, replica);
    const replies =
      deadlineMs < watchedFromMs
        ? this.client.send<BusReply>(subject, request)
        : this.sendWatched(service, subject, request);
    const reply = await firstValueFrom(replies.pipe(timeout(deadlineMs))).catch((error: unknown) => {
      this.log.debug({ err: error, procedure: procedure.name }, 'no reply');
      throw notAnswering(procedure);
    });
    if ('problem' in reply) throw OrchestratorError.from(reply.problem);
    return reply.output as Output<P>;
  }

  /** Fails once the replica that took the request is gone, or the bus, which may have lost the reply. A busy one is waited for. */
  private sendWatched(service: ServiceName, subject: string, request: BusRequest): Observable<BusReply> {
    const untilGone = ({ byReplica }: Taken): Observable<never> =>
      interval(watchMs).pipe(
        exhaustMap(() => this.client.send(subjectOf(replicaHealthOf(service), byReplica), { input: {} })),
        ignoreElements(),
      );
    return this.client.send<Taken | BusReply>(subject, { ...request, watched: true }).pipe(
      timeout({ first: defaultDeadlineMs }),
      switchMap((word) => ('byReplica' in word ? untilGone(word) : of(word))),
      takeUntil(this.disconnects),
    );
  }

  publish<T extends keyof Topics>(topic: T, payload: Topics[T]): void {
    if (!this.connection.isClosed()) this.connection.publish(topic, JSON.stringify(payload));
  }

  subscribe<T extends keyof Topics>(topic: T, listener: (payload: Topics[T]) => void): void {
    this.connection.subscribe(topic, {
      callback: (error, message) => {
        try {
          if (error) throw error;
          listener(message.json<Topics[T]>());
        } catch (cause) {
          this.log.error({ err: cause, topic }, 'broadcast not handled');
        }
      },
    });
  }

  /** Broadcasts made between a disconnect and the reconnect are lost. */
  on(change: 'disconnect' | 'reconnect', listener: () => void): void {
    this.client.on(change, listener);
  }

  close(): Promise<void> {
    this.outbox.flush();
    return this.client.close();
  }
}
