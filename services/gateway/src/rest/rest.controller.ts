import { Controller, Get, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { operationsByName, owner, routeOf } from '@orchestrator/proto';
import type { FastifyInstance } from 'fastify';
import { Dispatcher } from '../operations/dispatcher.ts';
import { openApiDocument } from './openapi.ts';

/** A route for each operation. All of `/api` is the owner's: the server checks the token before any of them. */
@Controller()
export class RestController implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly dispatcher: Dispatcher,
  ) {}

  onModuleInit(): void {
    const server = this.host.httpAdapter.getInstance<FastifyInstance>();
    for (const operation of operationsByName.values()) {
      const { method, path } = routeOf(operation);
      server.route({
        method,
        url: path,
        handler: ({ body, query, params }, reply) => {
          const args = { ...((method === 'POST' ? body : query) as object), ...(params as object) };
          return this.dispatcher.run(operation, args, { caller: owner, isGone: () => reply.raw.destroyed });
        },
      });
    }
  }

  @Get('api/openapi.json')
  openApi(): object {
    return openApiDocument();
  }
}
