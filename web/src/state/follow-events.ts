import { type Client, eventsKeepAliveMs, type Problem, type StreamEvent, toProblem } from '@orchestrator/proto';
import { createParser } from 'eventsource-parser';

const retryMs = 750;
const silenceMs = 2.5 * eventsKeepAliveMs;

export interface Follower {
  /** Returns false to ask for a new connection, and with it a new `sync`. */
  onEvent(event: StreamEvent): boolean;
  /** A connection could not be made. Another is tried shortly. */
  onProblem(problem: Problem): void;
}

/** Keeps the event stream open until `signal` aborts. */
export async function followEvents(
  client: Client,
  threadId: string | undefined,
  follower: Follower,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    const connection = new AbortController();
    const events = await client
      .openEvents(threadId, AbortSignal.any([signal, connection.signal]))
      .catch((error: unknown) => {
        if (!signal.aborted) follower.onProblem(toProblem(error));
      });
    // However a connection ends, the remedy is another.
    if (events) await read(events, follower, connection).catch(() => undefined);
    connection.abort();
    await new Promise((resolve) => setTimeout(resolve, events ? retryMs / 5 : retryMs));
  }
}

async function read(events: ReadableStream<string>, follower: Follower, connection: AbortController): Promise<void> {
  const hangUp = (): void => {
    connection.abort();
  };
  const parser = createParser({
    onEvent: ({ data }) => {
      if (!connection.signal.aborted && !follower.onEvent(JSON.parse(data) as StreamEvent)) hangUp();
    },
  });
  const reader = events.getReader();
  for (;;) {
    const watchdog = setTimeout(hangUp, silenceMs);
    const { done, value } = await reader.read().finally(() => {
      clearTimeout(watchdog);
    });
    if (done) return;
    parser.feed(value);
  }
}
