import type { Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { limits } from '@orchestrator/proto';
import { createParser, type EventSourceMessage } from 'eventsource-parser';

/** A server that ends its response within this keeps its connection for the next call. */
const lingerMs = 100;

/** The server-sent events of a response up to `[DONE]`, in the batches in which they arrive. */
export async function* serverEvents(body: Readable): AsyncGenerator<EventSourceMessage[]> {
  const decoder = new StringDecoder();
  const events: EventSourceMessage[] = [];
  let lingering: NodeJS.Timeout | undefined;
  const parser = createParser({
    maxBufferSize: limits.requestBytes,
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
  } catch (error) {
    if (!lingering) throw error;
  } finally {
    clearTimeout(lingering);
  }
}
