import { type NodeMcpRequestHandler, toNodeHandler } from '@modelcontextprotocol/node';
import { type AuthInfo, createMcpHandler } from '@modelcontextprotocol/server';
import { All, Controller, Req, Res } from '@nestjs/common';
import { ServiceContext } from '@orchestrator/common';
import type { Caller } from '@orchestrator/proto';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Access } from '../access/access.ts';
import { Dispatcher } from '../operations/dispatcher.ts';
import { createToolServer } from './tool-server.ts';

/** Stateless Streamable HTTP: each request gets a server of its own, and there are no sessions to lose. */
@Controller()
export class McpController {
  private readonly serve: NodeMcpRequestHandler;

  constructor(
    { log }: ServiceContext,
    dispatcher: Dispatcher,
    private readonly access: Access,
  ) {
    const handler = createMcpHandler(({ authInfo }) =>
      createToolServer(dispatcher, authInfo?.extra?.caller as Caller, log),
    );
    this.serve = toNodeHandler(handler);
  }

  @All('mcp')
  async handle(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const caller = this.access.callerOf(request.raw);
    // A person or a probe, and not a client asking for a stream.
    if (request.method === 'GET' && !request.headers.accept?.includes('text/event-stream')) {
      await reply.send({ ok: true });
      return;
    }
    const auth: AuthInfo = { token: '', clientId: caller.role, scopes: [], extra: { caller } };
    reply.hijack();
    await this.serve(Object.assign(request.raw, { auth }), reply.raw, request.body);
  }
}
