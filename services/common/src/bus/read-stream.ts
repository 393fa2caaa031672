import type { Msg } from '@nats-io/transport-node';
import {
  type Arguments,
  type BusRequest,
  type Caller,
  cancelSubjectOf,
  type Frame,
  OrchestratorError,
  type Output,
  type Procedure,
  subjectOf,
} from '@orchestrator/proto';
import { currentRequestId } from '../logging.ts';
import { callingSpan } from '../tracing/bus-spans.ts';
import { type Bus, notAnswering } from './bus.ts';

const silenceMs = 10_000;

/**
 * Calls a procedure that answers in pieces, and yields them in batches. Leaving the loop cancels the work.
 * Nest's own streaming replies cannot be cancelled, and do not notice when either side dies.
 */
export async function* readStream<P extends Procedure>(
  { connection, outbox, streamInbox }: Bus,
  procedure: P,
  input: Arguments<P>,
  { caller, signal }: { caller?: Caller; signal: AbortSignal },
): AsyncGenerator<Output<P>[]> {
  signal.throwIfAborted();
  const arrived: (Msg | 'nothing')[] = [];
  let wake: (() => void) | undefined;
  const arrive = (message: Msg | 'nothing'): void => {
    arrived.push(message);
    wake?.();
  };
  const giveUp = (): void => arrive('nothing');
  const inbox = streamInbox.open(arrive);
  const silence = setTimeout(giveUp, silenceMs);
  signal.addEventListener('abort', giveUp);
  const span = callingSpan(procedure);
  let ended = false;
  try {
    const request: BusRequest = { requestId: currentRequestId(), traceparent: span.traceParent, caller, input };
    const payload = JSON.stringify(request);
    outbox.add(() => connection.publish(subjectOf(procedure), payload, { reply: inbox }));
    for (let expected = 0; !ended; expected++) {
      if (arrived.length === 0) await new Promise<void>((resolve) => (wake = resolve));
      signal.throwIfAborted();
      const message = arrived.shift();
      // An empty message is NATS saying that nobody listens. Frames go missing when the bus restarts.
      const frame =
        typeof message === 'object' && message.data.length > 0 ? message.json<Frame<Output<P>>>() : undefined;
      if (frame?.sequence !== expected) throw notAnswering(procedure);
      silence.refresh();
      ended = frame.end !== undefined;
      if (frame.items.length > 0) yield frame.items;
      if (frame.end?.problem) throw OrchestratorError.from(frame.end.problem);
    }
  } catch (error) {
    span.end(error);
    throw error;
  } finally {
    span.end();
    clearTimeout(silence);
    signal.removeEventListener('abort', giveUp);
    streamInbox.close(inbox);
    if (!ended) outbox.add(() => connection.publish(cancelSubjectOf(procedure), inbox));
  }
}
