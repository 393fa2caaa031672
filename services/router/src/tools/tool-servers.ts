import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Bus, TicketGate } from '@orchestrator/common';
import type { ToolServer } from '@orchestrator/proto';
import type { ServerConnection } from './server-connection.ts';
import type { AgentTool } from './tool.ts';

/** The MCP servers that specialists have attached. */
@Injectable()
export class ToolServers implements OnModuleDestroy {
  private readonly connections = new Map<string, ServerConnection>();

  constructor(
    private readonly bus: Bus,
    private readonly gate: TicketGate,
  ) {}

  async onModuleDestroy(): Promise<void> {
    await Promise.allSettled([...this.connections.values()].map((connection) => connection.close()));
  }

  async namesOf(server: string, settings: ToolServer): Promise<string[]> {
    return (await (await this.connect(server, settings)).tools()).map(({ name }) => name);
  }

  /** `trusted` is false for a guest's run: what is safe for the owner to read is not theirs to. */
  async toolsOf(server: string, settings: ToolServer, trusted: boolean): Promise<AgentTool[]> {
    const { safe = [] } = settings;
    const listed = await (await this.connect(server, settings)).tools();
    return listed.map(({ name: tool, description, inputSchema }) => ({
      declaration: {
        type: 'function',
        // Providers take no other characters, and no more.
        function: {
          name: `${server}__${tool}`.replaceAll(/[^\w-]/g, '_').slice(-64),
          description,
          parameters: inputSchema,
        },
      },
      isPrivate: true,
      prepare:
        (given) =>
        async ({ permitted, signal }) => {
          const connection = await this.connect(server, settings);
          if (trusted && (safe.includes(tool) || safe.includes('*'))) return connection.call(tool, given, signal);
          return permitted(
            { kind: 'tool', server, tool, arguments: JSON.stringify(given, null, 2) },
            (action, ticket) => {
              this.gate.redeem(ticket, action);
              return connection.call(action.tool, JSON.parse(action.arguments) as Record<string, unknown>, signal);
            },
          );
        },
    }));
  }

  /** A reload of the config starts a new session. */
  private async connect(server: string, settings: ToolServer): Promise<ServerConnection> {
    const { ServerConnection: Connection } = await import('./server-connection.ts');
    const known = this.connections.get(server);
    if (known?.settings === settings && !known.isClosed) return known;
    known?.closeIfIdle();
    const connection = new Connection(this.bus, server, settings);
    this.connections.set(server, connection);
    return connection;
  }
}
