import { EventEmitter, on } from 'node:events';
import { createInbox, type Msg, RequestError } from '@nats-io/transport-node';
import {
  type Arguments,
  type BusRequest,
  type Caller,
  type Frame,
  type Input,
  type Output,
  OrchestratorError,
  parseInput,
  type Problem,
  type Procedure,
  subjectOf,
} from '@orchestrator/proto';
import { currentRequestId, reportProblem, withRequestId } from '../logging.ts';
import type { ServiceContext } from '../service.ts';
import { answeringSpan, callingSpan } from '../tracing/bus-spans.ts';
import { within } from '../tracing/spans.ts';
import { type Bus, notAnswering } from './bus.ts';
import { inboxOf } from './credentials.ts';
import { nobody } from './handles.ts';

// Nest's own streaming replies cannot be cancelled, and do not notice when either side dies.

const heartbeatMs = 2000;
const silenceMs = 10_000;

const cancelSubject = (procedure: Procedure): string => `${subjectOf(procedure)}.cancel`;

/** Calls a procedure that answers in pieces, and yields them in batches. Leaving the loop cancels the work. */
export async function* readStream<P extends Procedure>(
  { connection, service }: Bus,
  procedure: P,
  input: Arguments<P>,
  { caller, signal }: { caller?: Caller; signal: AbortSignal },
): AsyncGenerator<Output<P>[]> {
  const arrivals = new EventEmitter();
  // `undefined` stands for silence.
  const messages = on(arrivals, 'message', { signal }) as AsyncIterable<[Msg | undefined]>;
  const inbox = createInbox(inboxOf(service));
  const subscription = connection.subscribe(inbox, {
    callback: (error, message) => void arrivals.emit('message', error ? undefined : message),
  });
  const silence = setTimeout(() => arrivals.emit('message', undefined), silenceMs);
  const span = callingSpan(procedure);
  let ended = false;
  try {
    const request: BusRequest = { requestId: currentRequestId(), traceparent: span.traceParent, caller, input };
    connection.publish(subjectOf(procedure), JSON.stringify(request), { reply: inbox });
    let expected = 0;
    for await (const [message] of messages) {
      // An empty message is NATS saying that nobody listens. Frames go missing when the bus restarts.
      const frame = message?.data.length ? message.json<Frame<Output<P>>>() : undefined;
      if (frame?.sequence !== expected++) throw notAnswering(procedure);
      silence.refresh();
      ended = frame.end !== undefined;
      if (frame.items.length > 0) yield frame.items;
      if (frame.end?.problem) throw OrchestratorError.from(frame.end.problem);
      if (ended) return;
    }
  } catch (error) {
    span.end(error);
    throw error;
  } finally {
    span.end();
    clearTimeout(silence);
    subscription.unsubscribe();
    if (!ended && !connection.isClosed()) connection.publish(cancelSubject(procedure), inbox);
  }
}

export interface StreamCall<Item> {
  caller: Caller;
  /** Aborts when the reader cancels or has died. */
  signal: AbortSignal;
  emit: (item: Item) => void;
}

/** Answers a procedure in pieces. Returns the function that stops serving and aborts the calls in progress. */
export function serveStream<P extends Procedure>(
  bus: Bus,
  { log }: ServiceContext,
  procedure: P,
  handler: (input: Input<P>, call: StreamCall<Output<P>>) => Promise<void>,
): () => void {
  const writers = new Map<string, FrameWriter<Output<P>>>();
  async function answer(inbox: string, request: BusRequest): Promise<void> {
    const { input, caller = nobody } = request;
    const writer = new FrameWriter<Output<P>>(bus, inbox);
    writers.set(inbox, writer);
    try {
      const { signal } = writer.cancellation;
      await within(answeringSpan(procedure, request), () =>
        handler(parseInput(procedure, input), { caller, signal, emit: (item) => writer.add(item) }),
      );
      writer.end(undefined);
    } catch (error) {
      writer.end(reportProblem(log, error));
    } finally {
      writers.delete(inbox);
    }
  }
  const calls = bus.connection.subscribe(subjectOf(procedure), {
    queue: procedure.service,
    callback: (error, message) => {
      const { reply } = message;
      // Any other reply subject would have us publish where the caller may not.
      if (error || !reply?.startsWith('_INBOX.')) return;
      const request = message.json<BusRequest>();
      void withRequestId(request.requestId, () => answer(reply, request));
    },
  });
  bus.connection.subscribe(cancelSubject(procedure), {
    callback: (error, message) => {
      if (!error) writers.get(message.string())?.cancellation.abort();
    },
  });
  return () => {
    calls.unsubscribe();
    for (const writer of writers.values()) {
      writer.end(notAnswering(procedure).problem);
      writer.cancellation.abort();
    }
  };
}

/** Sends all the items of one turn of the event loop as one frame. */
class FrameWriter<Item> {
  readonly cancellation = new AbortController();
  private sequence = 0;
  private items: Item[] = [];
  private flushing: NodeJS.Immediate | undefined;
  private readonly heartbeat = setInterval(() => this.checkReader(), heartbeatMs);

  constructor(
    private readonly bus: Bus,
    private readonly inbox: string,
  ) {}

  add(item: Item): void {
    this.items.push(item);
    this.flushing ??= setImmediate(() => this.publish());
  }

  end(problem: Problem | undefined): void {
    clearInterval(this.heartbeat);
    this.publish({ end: { problem } });
  }

  private publish(last?: Pick<Frame<Item>, 'end'>): void {
    const frame = this.nextFrame(last);
    if (!this.bus.connection.isClosed()) this.bus.connection.publish(this.inbox, frame);
  }

  /** Sent as a request, because NATS then says if the reader's subscription has gone. */
  private checkReader(): void {
    this.bus.connection.request(this.inbox, this.nextFrame(), { timeout: heartbeatMs }).catch((error: unknown) => {
      if (error instanceof RequestError && error.isNoResponders()) this.cancellation.abort();
    });
  }

  private nextFrame(last?: Pick<Frame<Item>, 'end'>): string {
    clearImmediate(this.flushing);
    this.flushing = undefined;
    return JSON.stringify({ sequence: this.sequence++, items: this.items.splice(0), ...last } satisfies Frame<Item>);
  }
}
