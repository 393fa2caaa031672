import { RequestError } from '@nats-io/transport-node';
import {
  type BusRequest,
  type Caller,
  cancelSubjectOf,
  type Frame,
  type Input,
  type Output,
  parseInput,
  type Problem,
  type Procedure,
  subjectOf,
} from '@orchestrator/proto';
import { reportProblem, withRequestId } from '../logging.ts';
import type { ServiceContext } from '../service.ts';
import { answeringSpan } from '../tracing/bus-spans.ts';
import { within } from '../tracing/spans.ts';
import { type Bus, notAnswering } from './bus.ts';
import { nobody } from './handles.ts';

const heartbeatMs = 2000;

export interface StreamCall<Item> {
  caller: Caller;
  /** Aborts when the reader cancels or has died. */
  signal: AbortSignal;
  emit: (item: Item) => void;
  /** For an item that is worth no frame of its own. It goes with the next. */
  enclose: (item: Item) => void;
}

/** Answers a procedure in pieces. Returns the function that stops serving and aborts the calls in progress. */
export function serveStream<P extends Procedure>(
  bus: Bus,
  { log, started }: ServiceContext,
  procedure: P,
  handler: (input: Input<P>, call: StreamCall<Output<P>>) => Promise<void>,
): () => void {
  const writers = new Map<string, FrameWriter<Output<P>>>();
  async function answer(inbox: string, request: BusRequest): Promise<void> {
    const { input, caller = nobody } = request;
    const writer = new FrameWriter<Output<P>>(bus, inbox);
    writers.set(inbox, writer);
    try {
      const { cancellation, emit, enclose } = writer;
      await within(answeringSpan(procedure, request), () =>
        handler(parseInput(procedure, input), { caller, signal: cancellation.signal, emit, enclose }),
      );
      writer.end(undefined);
    } catch (error) {
      writer.end(reportProblem(log, error));
    } finally {
      writers.delete(inbox);
    }
  }
  const calls = started.promise.then(() =>
    bus.connection.subscribe(subjectOf(procedure), {
      queue: procedure.service,
      callback: (error, message) => {
        const { reply } = message;
        // Any other reply subject would have us publish where the caller may not.
        if (error || !reply?.startsWith('_INBOX.')) return;
        const request = message.json<BusRequest>();
        void withRequestId(request.requestId, () => answer(reply, request));
      },
    }),
  );
  bus.connection.subscribe(cancelSubjectOf(procedure), {
    callback: (error, message) => {
      if (!error) writers.get(message.string())?.cancellation.abort();
    },
  });
  return () => {
    void calls.then((subscription) => subscription.unsubscribe());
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
  private ending: Frame<Item>['end'];
  private isDue = false;
  private readonly heartbeat = setInterval(() => this.checkReader(), heartbeatMs);

  constructor(
    private readonly bus: Bus,
    private readonly inbox: string,
  ) {}

  readonly enclose = (item: Item): void => {
    if (!this.ending) this.items.push(item);
  };

  readonly emit = (item: Item): void => {
    this.enclose(item);
    this.sendSoon();
  };

  end(problem: Problem | undefined): void {
    clearInterval(this.heartbeat);
    this.ending ??= { problem };
    this.sendSoon();
  }

  private sendSoon(): void {
    if (this.isDue) return;
    this.isDue = true;
    this.bus.outbox.add(() => {
      this.isDue = false;
      this.bus.connection.publish(this.inbox, this.nextFrame());
    });
  }

  /** Sent as a request, to which NATS says if the reader's service has gone, and that service if the reader has. */
  private checkReader(): void {
    this.bus.connection.request(this.inbox, this.nextFrame(), { timeout: heartbeatMs }).then(
      () => this.cancellation.abort(),
      (error: unknown) => {
        if (error instanceof RequestError && error.isNoResponders()) this.cancellation.abort();
      },
    );
  }

  private nextFrame(): string {
    const frame: Frame<Item> = { sequence: this.sequence++, items: this.items, end: this.ending };
    this.items = [];
    return JSON.stringify(frame);
  }
}
