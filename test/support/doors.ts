import { Client as McpClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  applyEvent,
  type Arguments,
  type ChatView,
  Client,
  type Operations,
  operations,
  type Output,
  type StreamEvent,
} from '@orchestrator/proto';
import { createParser } from 'eventsource-parser';
import { eventually } from './eventually.ts';

/** The ways into a running stack, however it was started. */
export abstract class Doors {
  readonly port: number;
  readonly origin: string;
  readonly #closers: (() => unknown)[] = [];
  abstract readonly token: string;

  constructor(port: number) {
    this.port = port;
    this.origin = `http://127.0.0.1:${port}`;
  }

  /** Over REST, as the owner. The result must fit its declaration. */
  async call<Name extends keyof Operations>(
    name: Name,
    input: Arguments<Operations[Name]>,
  ): Promise<Output<Operations[Name]>> {
    const output = await new Client(this.origin, this.token).call(operations[name], input);
    operations[name].output.parse(output);
    return output;
  }

  /** The official client. Without a token it is a guest. */
  async mcp(token?: string) {
    const client = new McpClient({ name: 'tests', version: '1' });
    const requestInit = token ? { headers: { authorization: `Bearer ${token}` } } : {};
    await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', this.origin), { requestInit }));
    this.#closers.push(() => client.close());
    const call = async <Name extends keyof Operations>(
      name: Name,
      input: Arguments<Operations[Name]>,
      onText?: (text: string) => void,
    ) => {
      const options = onText && { onprogress: ({ message }: { message?: string }) => onText(message ?? '') };
      const result = await client.callTool({ name, arguments: input }, undefined, options);
      const [{ text }] = result.content as [{ text: string }];
      if (result.isError) throw new Error(text);
      return JSON.parse(text) as Output<Operations[Name]>;
    };
    return { client, call };
  }

  /** Follows the event stream as the GUI does, from its `sync` on. */
  async follow(threadId?: string, onEvent?: (event: StreamEvent) => void) {
    const connection = new AbortController();
    const stream = await new Client(this.origin, this.token).openEvents(threadId, connection.signal);
    const reader = {
      events: [] as StreamEvent[],
      view: { threads: [] } as ChatView,
      ended: false,
      close: () => connection.abort(),
    };
    const synced = Promise.withResolvers<undefined>();
    const parser = createParser({
      onEvent: ({ data }) => {
        const event = JSON.parse(data) as StreamEvent;
        onEvent?.(event);
        reader.events.push(event);
        reader.view = applyEvent(reader.view, event);
        synced.resolve(undefined);
      },
    });
    void stream
      .pipeTo(new WritableStream({ write: (text) => parser.feed(text) }))
      .catch(() => undefined)
      .finally(() => (reader.ended = true));
    this.#closers.push(reader.close);
    await synced.promise;
    return reader;
  }

  /** Waits until a thread's last message has exactly this text so far. */
  lastMessageReads(thread_id: string, content: string) {
    return eventually(async () => {
      const message = (await this.call('chat_get', { thread_id })).messages.at(-1)!;
      if (message.content !== content) throw new Error(`The last message is ${JSON.stringify(message)}`);
      return message;
    });
  }

  /** Waits until every turn of a thread has ended. */
  settled(thread_id: string, withinMs?: number) {
    return eventually(async () => {
      const thread = await this.call('chat_get', { thread_id });
      if (thread.busy) throw new Error(`The thread is still busy: ${JSON.stringify(thread.messages.at(-1))}`);
      return thread;
    }, withinMs);
  }

  async closeDoors() {
    await Promise.all(this.#closers.splice(0).map((close) => close()));
  }
}
