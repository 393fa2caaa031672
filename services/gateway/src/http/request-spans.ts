import { type Span, startSpanIn } from '@orchestrator/common';
import { eventsPath } from '@orchestrator/proto';
import type { FastifyInstance, FastifyRequest } from 'fastify';

/** Leaves out the GUI's files, health checks, and the streams that a client keeps open. */
function asksForWork(method: string, route: string): boolean {
  if (route.startsWith('/mcp')) return method === 'POST';
  return /^\/(api|v1)\//.test(route) && route !== eventsPath;
}

/** Begins a trace for each request, or joins the one that its `traceparent` header names. */
export function traceRequests(server: FastifyInstance): void {
  const spans = new WeakMap<FastifyRequest, Span>();
  server.addHook('onRequest', (request, { raw: response }, proceed) => {
    // The route and not the URL, which may hold a key.
    const {
      method,
      headers,
      routeOptions: { url: route = '' },
    } = request;
    if (asksForWork(method, route)) {
      const span = startSpanIn(
        { service: 'gateway', traceParent: headers.traceparent?.toString() },
        `${method} ${route}`,
        { 'http.request.method': method, 'http.route': route, 'orchestrator.request.id': request.id },
        'server',
      );
      spans.set(request, span);
      // Unlike onResponse, this also comes when the caller hangs up.
      response.once('close', () => {
        const status = response.headersSent ? response.statusCode : undefined;
        span.set({
          'http.response.status_code': status,
          'error.type': status && status >= 500 ? String(status) : undefined,
        });
        span.end();
      });
    }
    proceed();
  });
  server.addHook('preHandler', (request, _reply, proceed) => {
    const span = spans.get(request);
    if (span) span.enter(proceed);
    else proceed();
  });
}
