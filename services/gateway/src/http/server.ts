import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import fastifyStatic from '@fastify/static';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { isTracing, type ServiceContext, withRequestId } from '@orchestrator/common';
import { limits } from '@orchestrator/proto';
import type { FastifyInstance } from 'fastify';
import type { Access } from '../access/access.ts';
import { audienceOf, guiFiles } from '../access/routes.ts';
import { requireSameSite } from '../access/same-site.ts';
import type { LanDoor } from './lan-door.ts';
import { traceRequests } from './request-spans.ts';

const publicBodyBytes = 16_384;

const everyResponse = new Map([
  // Behind the Markdown renderer, a second barrier between model output and the network.
  [
    'content-security-policy',
    "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  ],
  ['cross-origin-resource-policy', 'same-origin'],
  ['x-frame-options', 'DENY'],
  ['referrer-policy', 'no-referrer'],
  ['x-content-type-options', 'nosniff'],
]);

export function createAdapter(): FastifyAdapter {
  return new FastifyAdapter({
    bodyLimit: limits.requestBytes,
    forceCloseConnections: true,
    genReqId: (): string => randomUUID(),
    routerOptions: { caseSensitive: false, ignoreTrailingSlash: true, maxParamLength: 1024 },
  });
}

/** Adds what every route goes through. */
export function equipServer(server: FastifyInstance, { log }: ServiceContext, access: Access, lan: LanDoor): void {
  if (isTracing()) traceRequests(server);
  server.addHook('onRoute', (route) => {
    if (audienceOf(route.url) === 'public') route.bodyLimit = publicBodyBytes;
  });
  server.addHook('onRequest', async (request, reply) => {
    // On the raw response, so that streams get them too.
    reply.raw.setHeaders(everyResponse).setHeader('x-request-id', request.id);
    requireSameSite(request.headers.host, request.headers.origin, lan.name);
    // By the matched route, since a URL can be spelled in many ways.
    const { url: route } = request.routeOptions;
    if (route !== guiFiles) reply.raw.setHeader('cache-control', 'no-store');
    await access.check(request, reply, route === undefined ? 'public' : audienceOf(route));
  });
  server.addHook('preHandler', (request, _reply, proceed) => {
    withRequestId(request.id, proceed);
  });
  server.addHook('onResponse', (request, reply, proceed) => {
    // The route and not the URL, which may hold a key.
    const line = {
      method: request.method,
      route: request.routeOptions.url,
      status: reply.statusCode,
      ms: Math.round(reply.elapsedTime),
    };
    withRequestId(request.id, () => {
      log.info(line, 'request');
    });
    proceed();
  });
}

export async function serveGui(server: FastifyInstance, { layout }: ServiceContext): Promise<void> {
  await server.register(fastifyStatic, { root: join(layout.distDir, 'web') });
}
