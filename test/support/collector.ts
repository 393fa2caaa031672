import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

type KeyValues = { key: string; value: Record<string, unknown> }[];

interface WireSpan {
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  name: string;
  status: { code?: number };
  attributes: KeyValues;
}

interface Batch {
  resourceSpans: { resource: { attributes: KeyValues }; scopeSpans: { spans: WireSpan[] }[] }[];
}

const plain = (pairs: KeyValues) => Object.fromEntries(pairs.map(({ key, value }) => [key, Object.values(value)[0]]));

/** Takes OTLP over HTTP and keeps it. It can read the JSON encoding only. */
export class Collector {
  /** The status to answer with, or `silence`. */
  answer: number | 'silence' = 200;
  readonly posts: { path: string | undefined; headers: IncomingHttpHeaders; body: string }[] = [];
  readonly #server = createServer((request, response) => void this.#serve(request, response));

  static async start() {
    const collector = new Collector();
    await once(collector.#server.listen(0, '127.0.0.1'), 'listening');
    return collector;
  }

  get origin() {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  get spans() {
    return this.posts
      .flatMap(({ body }) => (JSON.parse(body) as Batch).resourceSpans)
      .flatMap(({ resource, scopeSpans }) =>
        scopeSpans
          .flatMap(({ spans }) => spans)
          .map((span) => ({
            ...span,
            service: String(plain(resource.attributes)['service.name']),
            attributes: plain(span.attributes),
          })),
      );
  }

  /** Each span of a trace as `service name`, after those above it. */
  pathsOf(traceId: string) {
    const spans = this.spans.filter((span) => span.traceId === traceId);
    const pathTo = (id: string | undefined): string[] => {
      const span = spans.find(({ spanId }) => spanId === id);
      return span ? [...pathTo(span.parentSpanId), `${span.service} ${span.name}`] : [];
    };
    return spans.map(({ spanId }) => pathTo(spanId).join(' > '));
  }

  async stop() {
    this.#server.close().closeAllConnections();
    await once(this.#server, 'close');
  }

  async #serve(request: IncomingMessage, response: ServerResponse) {
    this.posts.push({ path: request.url, headers: request.headers, body: (await buffer(request)).toString() });
    if (this.answer !== 'silence') response.writeHead(this.answer).end();
  }
}
