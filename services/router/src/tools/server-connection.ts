import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { type CallToolResult, ErrorCode, McpError, type Tool } from '@modelcontextprotocol/sdk/types.js';
import { type Bus, withoutValues } from '@orchestrator/common';
import { OrchestratorError, product, type ToolServer } from '@orchestrator/proto';
import { networkCode } from '../backends/failures.ts';
import { BusTransport } from './bus-transport.ts';
import { cutToResult, type ToolResult } from './tool.ts';

const idleMs = 5 * 60_000;
/** The first start through npx downloads the server. */
const startPatienceMs = 120_000;
const callPatienceMs = 10 * 60_000;
const mostTools = 128;
const connectionClosed: number = ErrorCode.ConnectionClosed;

/** One MCP session with a tool server. It closes when it has been idle, or has broken. */
export class ServerConnection {
  isClosed = false;
  private readonly client = new Client({ name: product.name, version: product.version });
  private readonly transport: Transport;
  private readonly opened: Promise<void>;
  private readonly idle = setTimeout(() => this.closeIfIdle(), idleMs).unref();
  private calls = 0;

  constructor(
    bus: Bus,
    private readonly name: string,
    readonly settings: ToolServer,
  ) {
    this.transport = settings.url ? transportTo(new URL(settings.url), settings) : new BusTransport(bus, name);
    this.client.onclose = (): void => void (this.isClosed = true);
    this.opened = this.client.connect(this.transport, { timeout: startPatienceMs });
  }

  tools(): Promise<Tool[]> {
    return this.use(async () => {
      const tools: Tool[] = [];
      let cursor: string | undefined;
      do {
        const page = await this.client.listTools(cursor ? { cursor } : undefined);
        tools.push(...page.tools);
        cursor = page.tools.length > 0 ? page.nextCursor : undefined;
      } while (cursor && tools.length < mostTools);
      return tools.slice(0, mostTools);
    });
  }

  call(tool: string, input: Record<string, unknown>, signal: AbortSignal): Promise<ToolResult> {
    return this.use(async () => {
      // The SDK never takes its listener off a signal, and would cancel finished calls when the step ends.
      const options = { signal: AbortSignal.any([signal]), timeout: callPatienceMs };
      const { content, structuredContent, isError } = (await this.client.callTool(
        { name: tool, arguments: input },
        undefined,
        options,
      )) as CallToolResult;
      const parts = content.map((part) => {
        if (part.type === 'text') return part.text;
        if (part.type === 'resource_link') return part.uri;
        return part.type === 'resource' && 'text' in part.resource
          ? part.resource.text
          : `[${part.type}, which is not shown]`;
      });
      return {
        text: cutToResult(parts.join('\n') || JSON.stringify(structuredContent ?? 'Done.')),
        failed: isError === true,
        shown: isError === true,
      };
    });
  }

  closeIfIdle(): void {
    if (this.calls > 0) this.idle.refresh();
    else void this.close();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.idle);
    await this.client.close();
  }

  private async use<T>(work: () => Promise<T>): Promise<T> {
    this.calls++;
    try {
      await this.opened;
      return await work();
    } catch (error) {
      const wasAnswered = error instanceof McpError && error.code !== connectionClosed;
      const cause = (this.transport instanceof BusTransport && this.transport.failure) || error;
      // A server that has restarted no longer knows the session.
      if (!wasAnswered) await this.close();
      const isAway = cause instanceof OrchestratorError && cause.problem.code === 'unavailable';
      throw new OrchestratorError(
        'backend_failed',
        `The tool server ${this.name} failed: ${(networkCode(cause) ?? withoutValues((cause as Error).message, [...Object.values(this.settings.headers ?? {}), this.settings.url])).slice(0, 500).replace(/\.$/, '')}.`,
        isAway
          ? 'Under docker compose, run `npm run cli -- host`.'
          : `Check toolServers.${this.name} in agents.config.yaml.`,
      );
    } finally {
      this.calls--;
      if (!this.isClosed) this.idle.refresh();
    }
  }
}

function transportTo(url: URL, { transport, headers = {} }: ToolServer): Transport {
  const options = { requestInit: { headers } };
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Older servers speak nothing else.
  if (transport === 'sse') return new SSEClientTransport(url, options);
  return new StreamableHTTPClientTransport(url, options);
}
