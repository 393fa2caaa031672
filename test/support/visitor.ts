import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';

let visitors = 1;

/** A caller with a loopback address of its own, and so with limits of its own. */
export class Visitor {
  readonly address = `127.0.0.${++visitors}`;
  readonly #origin: string;

  constructor(origin: string) {
    this.#origin = origin;
  }

  async send(method: string, path: string, body?: object, headers: Record<string, string> = {}) {
    const sent = request(this.#origin + path, {
      method,
      localAddress: this.address,
      headers: {
        accept: 'application/json, text/event-stream',
        ...(body && { 'content-type': 'application/json' }),
        ...headers,
      },
    });
    const [response] = (await once(sent.end(JSON.stringify(body)), 'response')) as [IncomingMessage];
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }

  tool(name: string, input: object = {}, authorization?: string) {
    const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } };
    return this.send('POST', '/mcp', call, authorization ? { authorization } : {});
  }
}
