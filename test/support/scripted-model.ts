import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { anthropicDialect, ollamaDialect, openAiDialect, type Piece, type ToolCall } from './model-dialects.ts';

/** How to answer one chat request. */
export interface Script {
  reasoning?: string[];
  text?: string[];
  toolCalls?: ToolCall[];
  /** How long the prompt takes to read. */
  firstTokenMs?: number;
  /** The pause between pieces. */
  paceMs?: number;
  /** Stops after this many pieces, or each of these, until the test calls `release`. */
  holdAfter?: number | number[];
  /** `cut` ends the body early, `reset` the connection, and `error` reports one inside the stream. */
  end?: 'stop' | 'length' | 'cut' | 'reset' | 'error' | 'garbage';
  /** Answers in one piece: text as it is, anything else as JSON. */
  whole?: string | object;
  /** Answers with this in place of a stream. */
  refuse?: { status: number; message: string; headers?: Record<string, string>; body?: object };
}

export interface ReceivedChat {
  path: string;
  headers: IncomingHttpHeaders;
  body: { model: string; messages: { role: string; content: string }[] } & Record<string, unknown>;
  receivedAt: number;
  /** The caller closed the connection before the reply was whole. */
  hungUp: boolean;
  release(): void;
}

/** A model server that says what it is told to, in the dialect of OpenAI, Ollama or Anthropic. Unscripted, it echoes. */
export class ScriptedModel {
  models = ['scripted'];
  readonly chats: ReceivedChat[] = [];
  /** Of every request, chat or not. */
  readonly seenHeaders: IncomingHttpHeaders[] = [];
  /** Answers when no script is left. */
  respond: ((body: ReceivedChat['body']) => Script) | undefined;
  /** An embedding says which of these a text matches. Unset, embeddings are refused. */
  meanings: RegExp[] | undefined;
  /** If set, a request without this Bearer key is refused. */
  onlyKey: string | undefined;
  readonly embedded: string[] = [];
  readonly #scripts: Script[] = [];
  readonly #server = createServer({ noDelay: true }, (request, response) => void this.#serve(request, response));

  static async start(port = 0) {
    const model = new ScriptedModel();
    await once(model.#server.listen(port, '127.0.0.1'), 'listening');
    return model;
  }

  get port() {
    return (this.#server.address() as AddressInfo).port;
  }

  get baseUrl() {
    return `http://127.0.0.1:${this.port}/v1`;
  }

  /** Scripts are used once each, in order. */
  willReply(...scripts: Script[]) {
    this.#scripts.push(...scripts);
  }

  reset() {
    for (const list of [this.#scripts, this.chats, this.seenHeaders, this.embedded]) list.length = 0;
    this.respond = this.meanings = this.onlyKey = undefined;
  }

  async stop() {
    this.#server.close().closeAllConnections();
    await once(this.#server, 'close');
  }

  async #serve(request: IncomingMessage, response: ServerResponse) {
    const { url: path = '', headers } = request;
    this.seenHeaders.push(headers);
    if (this.onlyKey && headers.authorization !== `Bearer ${this.onlyKey}`) {
      response.writeHead(401, { 'content-type': 'application/json' }).end('{"error": {"message": "Wrong key"}}');
      return;
    }
    if (request.method === 'GET') {
      const page = this.#pages()[path.replace(/\?.*/, '')];
      response.writeHead(page ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(page ?? {}));
      return;
    }
    if (path.endsWith('/embeddings')) {
      const { input } = (await json(request)) as { input: string[] };
      this.embedded.push(...input);
      const data = input.map((text, index) => ({
        index,
        embedding: this.meanings?.map((meaning) => Number(meaning.test(text))),
      }));
      response
        .writeHead(this.meanings ? 200 : 501, { 'content-type': 'application/json' })
        .end(JSON.stringify({ data }));
      return;
    }
    const releases = new Releases();
    const body = (await json(request)) as ReceivedChat['body'];
    const chat: ReceivedChat = {
      path,
      headers,
      body,
      receivedAt: performance.now(),
      hungUp: false,
      release: () => releases.give(1),
    };
    response.once('close', () => {
      chat.hungUp = !response.writableEnded;
      releases.give(Infinity);
    });
    this.chats.push(chat);
    const script = this.#scripts.shift() ??
      this.respond?.(body) ?? {
        text: ['You said: ', String(body.messages.at(-1)?.content).slice(0, 200)],
      };
    await perform(script, chat, response, releases);
  }

  #pages(): Record<string, object | undefined> {
    return {
      '/v1/models': { object: 'list', data: this.models.map((id) => ({ id, object: 'model' })) },
      '/api/tags': { models: this.models.map((name) => ({ name })) },
      '/api/version': { version: '0.0.0' },
      '/health': { status: 'ok' },
    };
  }
}

/** One may be given before the hold that it ends. */
class Releases extends EventEmitter {
  #left = 0;

  give(count: number) {
    this.#left += count;
    this.emit('given');
  }

  async take() {
    if (this.#left === 0) await once(this, 'given');
    this.#left--;
  }
}

async function perform(script: Script, chat: ReceivedChat, response: ServerResponse, releases: Releases) {
  const dialect = { '/api/chat': ollamaDialect, '/v1/messages': anthropicDialect }[chat.path] ?? openAiDialect;
  if (script.refuse) {
    const { status, message, headers, body = dialect.error(message) } = script.refuse;
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    return;
  }
  if (script.whole) {
    if (script.holdAfter === 0) await releases.take();
    if (typeof script.whole === 'string') response.end(script.whole);
    else response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(script.whole));
    return;
  }
  const pieces: Piece[] = [
    ...(script.reasoning ?? []).map((reasoning) => ({ reasoning })),
    ...(script.text ?? []).map((content) => ({ content })),
    ...(script.toolCalls ? [{ toolCalls: script.toolCalls }] : []),
  ];
  response.writeHead(200, { 'content-type': dialect.contentType });
  if (dialect.opening) response.write(dialect.opening);
  const holds = [script.holdAfter].flat();
  // By the clock, so that late timers do not lower the rate.
  let dueAt = performance.now();
  for (const [index, piece] of pieces.entries()) {
    if (holds.includes(index)) dueAt = await releases.take().then(() => performance.now());
    dueAt += (index === 0 ? script.firstTokenMs : script.paceMs) ?? 0;
    if (dueAt > performance.now()) await sleep(dueAt - performance.now());
    if (chat.hungUp) return;
    for (const event of [dialect.piece(piece)].flat()) response.write(dialect.frame(event));
  }
  const { end = 'stop' } = script;
  if (end === 'reset') response.write('', () => response.destroy());
  else if (end === 'cut') response.end();
  else if (end === 'garbage') response.end(dialect.frame({}).replace('{}', '<html>'));
  else if (end === 'error') response.end(dialect.frame(dialect.error('the engine ran out of memory')));
  else response.end(dialect.ending(script.toolCalls ? 'tool_calls' : end, pieces.length));
}
