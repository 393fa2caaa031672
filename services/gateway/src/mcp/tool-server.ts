import { type CallToolResult, McpServer, type ServerContext, type Tool } from '@modelcontextprotocol/server';
import { type Logger, reportProblem } from '@orchestrator/common';
import {
  type Caller,
  type Operation,
  operationsByName,
  OrchestratorError,
  product,
  routeOf,
} from '@orchestrator/proto';
import * as z from 'zod';
import type { Call } from '../operations/call.ts';
import type { Dispatcher } from '../operations/dispatcher.ts';

const tools = [...operationsByName.values()].map((operation) => ({ operation, tool: toTool(operation) }));

/** The tools are served by hand, so that arguments are checked in one place and fail alike through every door. */
export function createToolServer(dispatcher: Dispatcher, caller: Caller, log: Logger): McpServer {
  const mcp = new McpServer({ name: product.name, version: product.version });
  const { server } = mcp;
  server.registerCapabilities({ tools: {} });

  server.setRequestHandler('tools/list', () => ({
    tools: tools.filter(({ operation }) => operation.callers.includes(caller.role)).map(({ tool }) => tool),
  }));

  server.setRequestHandler('tools/call', async ({ params }, context) => {
    try {
      const operation = operationsByName.get(params.name);
      if (!operation)
        throw new OrchestratorError('not_found', `There is no tool ${params.name}.`, 'Pick one from tools/list.');
      const call: Call = { caller, isGone: () => context.mcpReq.signal.aborted, onText: asProgress(context) };
      return asResult(await dispatcher.run(operation, params.arguments ?? {}, call));
    } catch (error) {
      return { ...asResult(reportProblem(log, error)), isError: true };
    }
  });
  return mcp;
}

function toTool(operation: Operation): Tool {
  const { method } = routeOf(operation);
  return {
    name: operation.name,
    description: operation.description,
    inputSchema: z.toJSONSchema(operation.input, { io: 'input' }) as Tool['inputSchema'],
    annotations: { readOnlyHint: method === 'GET', destructiveHint: method === 'DELETE' },
  };
}

function asResult(value: unknown): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(value) }] };
}

/** A client that asks for progress gets the answer in pieces, as the notifications' messages. */
function asProgress({ mcpReq }: ServerContext): Call['onText'] {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  return (message) => {
    progress += message.length;
    mcpReq
      .notify({ method: 'notifications/progress', params: { progressToken, progress, message } })
      .catch(() => undefined);
  };
}
