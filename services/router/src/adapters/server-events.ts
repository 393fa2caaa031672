import type { Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { limits, MiB, parseJson } from '@orchestrator/proto';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { Refusal } from './refusal.ts';

/** A server that ends its response within this keeps its connection for the next call. */
const lingerMs = 100;

/** The server-sent events of a response up to `[DONE]`, in the batches in which they arrive. */
export async function* serverEvents(body: Readable): AsyncGenerator<EventSourceMessage[]> {
  const decoder = new StringDecoder();
  const events: EventSourceMessage[] = [];
  let lingering: NodeJS.Timeout | undefined;
  const parser = createParser({
    maxBufferSize: limits.requestBytes,
    onError: ({ type }) => {
      if (type === 'max-buffer-size-exceeded')
        throw new Refusal(undefined, `one piece of its reply passed ${String(limits.requestBytes / MiB)} MiB`);
    },
    onEvent: (event) => {
      if (event.data.startsWith('[DONE]')) lingering ??= setTimeout(() => body.destroy(), lingerMs);
      else if (!lingering && event.data) events.push(event);
    },
  });
  try {
    for await (const bytes of body) {
      parser.feed(decoder.write(bytes as Buffer));
      if (events.length > 0) yield events.splice(0);
    }
    // Some servers end without the blank line. Half an event is left for the reader to miss.
    parser.feed('\n\n');
    yield events.filter(({ data }) => parseJson(data) !== undefined);
  } catch (error) {
    if (!lingering) throw error;
  } finally {
    clearTimeout(lingering);
  }
}
