import {
  type CallToolResult,
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { type Logger, reportProblem, traced } from '@orchestrator/common';
import {
  type Caller,
  operations,
  operationsByName,
  product,
  type Run,
  type Thread,
  threadSchema,
} from '@orchestrator/proto';
import type { Logos } from '../late/logos.ts';
import { threadForLate } from '../late/thread-for-late.ts';
import type { Call } from '../operations/call.ts';
import type { Dispatcher } from '../operations/dispatcher.ts';
import { addPrompts } from './prompts.ts';
import { structured, toolsFor } from './tools.ts';

/** What the HTTP request says about its client. */
export interface Visit {
  caller: Caller;
  coreOnly: boolean;
  /** False for revision 2025-03-26, whose clients would be sent each result twice for nothing. */
  readsStructured: boolean;
}

export interface Backing {
  dispatcher: Dispatcher;
  logos: Logos;
  log: Logger;
}

/** The tools are served by hand, so that arguments are checked in one place and fail alike through every door. */
export function createToolServer(
  { dispatcher, logos, log }: Backing,
  { caller, coreOnly, readsStructured }: Visit,
): McpServer {
  const unchanging = { listChanged: false };
  const mcp = new McpServer(
    { name: product.name, version: product.version },
    { capabilities: { prompts: unchanging, resources: unchanging } },
  );
  const { server } = mcp;
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler('tools/list', () => ({ tools: toolsFor(caller.role, coreOnly) }));
  server.setRequestHandler('tools/call', async ({ params }, context) => {
    const operation = operationsByName.get(params.name);
    if (!operation)
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        `There is no tool ${params.name}. Pick one from tools/list.`,
      );
    try {
      const call: Call = { caller, isGone: () => context.mcpReq.signal.aborted, onText: asProgress(context) };
      const output = await traced(`tools/call ${operation.name}`, { 'gen_ai.tool.name': operation.name }, () =>
        dispatcher.run(operation, params.arguments ?? {}, call),
      );
      const shown = operation.output === threadSchema ? threadForLate(output as Thread, await logos.lookup()) : output;
      const hasFailed = operation.reportsRun && (output as Partial<Run>).status === 'error';
      return {
        ...asText(shown),
        ...(readsStructured && { structuredContent: structured(shown) }),
        ...(hasFailed && { isError: true }),
      };
    } catch (error) {
      return { ...asText(reportProblem(log, error)), isError: true };
    }
  });

  const mimeType = 'application/json';
  mcp.registerResource(
    'catalog',
    'agents://catalog',
    { description: operations.list_agents.description, mimeType },
    async ({ href }) => {
      const catalog = await dispatcher.run(operations.list_agents, {}, { caller, isGone: () => false });
      return { contents: [{ uri: href, mimeType, text: JSON.stringify(catalog) }] };
    },
  );
  addPrompts(mcp);
  return mcp;
}

function asText(value: unknown): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(value) }] };
}

/** A client that asks for progress gets the answer in pieces, as the notifications' messages. */
function asProgress({ mcpReq }: ServerContext): Call['onText'] {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  return (text, voided) => {
    const message = voided ? `\n\n[That was not the answer. It starts over.]\n\n${text}` : text;
    progress += message.length;
    mcpReq
      .notify({ method: 'notifications/progress', params: { progressToken, progress, message } })
      .catch(() => undefined);
  };
}
