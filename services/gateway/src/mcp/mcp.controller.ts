import { type NodeMcpRequestHandler, toNodeHandler } from '@modelcontextprotocol/node';
import { type AuthInfo, createMcpHandler } from '@modelcontextprotocol/server';
import { All, Controller, Req, Res } from '@nestjs/common';
import { ServiceContext } from '@orchestrator/common';
import { OrchestratorError } from '@orchestrator/proto';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Access } from '../access/access.ts';
import { Logos } from '../late/logos.ts';
import { Dispatcher } from '../operations/dispatcher.ts';
import { createToolServer, type Visit } from './tool-server.ts';

type McpRequest = FastifyRequest<{
  Querystring: Record<string, string | string[] | undefined>;
}>;

/** Stateless Streamable HTTP: each request gets a server of its own, and there are no sessions to lose. */
@Controller()
export class McpController {
  private readonly serve: NodeMcpRequestHandler;

  constructor(
    { log }: ServiceContext,
    dispatcher: Dispatcher,
    logos: Logos,
    private readonly access: Access,
  ) {
    this.serve = toNodeHandler(
      createMcpHandler(({ authInfo }) => createToolServer({ dispatcher, logos, log }, authInfo?.extra?.visit as Visit)),
    );
  }

  @All(['mcp', 'mcp/:key'])
  async handle(@Req() request: McpRequest, @Res() reply: FastifyReply): Promise<void> {
    const { raw, query, method, headers, body } = request;
    const caller = this.access.callerOf(request);
    const tools = query.tools?.toString().toLowerCase() ?? 'all';
    if (tools !== 'all' && tools !== 'core')
      throw new OrchestratorError('invalid_input', '`tools` must be core or all.', 'Correct the URL.');
    // A person or a probe, and not a client asking for a stream.
    if (method === 'GET' && !headers.accept?.includes('text/event-stream')) {
      await reply.send({ ok: true });
      return;
    }
    const visit: Visit = {
      caller,
      coreOnly: tools === 'core',
      readsStructured: headers['mcp-protocol-version'] !== '2025-03-26',
    };
    const auth: AuthInfo = { token: '', clientId: caller.role, scopes: [], extra: { visit } };
    reply.hijack();
    await this.serve(Object.assign(raw, { auth }), reply.raw, body);
  }
}
