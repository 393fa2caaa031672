import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { Controller, type OnModuleDestroy } from '@nestjs/common';
import {
  Bus,
  Handles,
  serveStream,
  ServiceContext,
  SettingsFeed,
  type StreamCall,
  withoutValues,
} from '@orchestrator/common';
import { type Input, OrchestratorError, runProcedures, streams } from '@orchestrator/proto';
import { markName, signal as signalProcess, treeOf } from '../host/process-tree.ts';

const complaintLength = 400;

/** Runs the tool servers that are programs, and carries their messages. They are named in the config, never by the router. */
@Controller()
export class ToolServersController implements OnModuleDestroy {
  private readonly stopServing: () => void;
  private readonly sessions = new Map<string, { transport: Transport; ended: Promise<unknown> }>();

  constructor(
    readonly context: ServiceContext,
    bus: Bus,
    private readonly settings: SettingsFeed<'engine-manager'>,
  ) {
    this.stopServing = serveStream(bus, context, streams.toolServer, (input, call) => this.serve(input, call));
  }

  async onModuleDestroy(): Promise<void> {
    this.stopServing();
    await Promise.all([...this.sessions.values()].map(({ ended }) => ended));
  }

  @Handles(runProcedures.tellToolServer)
  async tell({ session, message }: Input<typeof runProcedures.tellToolServer>): Promise<true> {
    const { transport } = this.sessions.get(session) ?? {};
    if (!transport) throw new OrchestratorError('not_found', 'The tool server has ended.', 'Call the tool again.');
    await transport.send(message as JSONRPCMessage);
    return true;
  }

  private async serve(
    { server, session }: Input<typeof streams.toolServer>,
    { signal, emit }: StreamCall<unknown>,
  ): Promise<void> {
    const failure = (why: string): OrchestratorError =>
      new OrchestratorError('backend_failed', why, `Check toolServers.${server} in agents.config.yaml.`);
    const { command, args = [], env } = (await this.settings.current()).toolServers[server] ?? {};
    if (!command) throw failure('It is no longer in the config.');
    const { StdioClientTransport } = await import('@modelcontextprotocol/sdk/client/stdio.js');
    const mark = randomUUID();
    const transport = new StdioClientTransport({
      command,
      args,
      env: { ...env, [markName]: mark },
      stderr: 'pipe',
      cwd: this.context.layout.homeDir,
    });
    let complaint = '';
    transport.stderr?.on(
      'data',
      (bytes: Buffer) => (complaint = (complaint + bytes.toString()).slice(-8 * complaintLength)),
    );
    transport.onmessage = emit;
    const exited = new Promise<void>((resolve) => (transport.onclose = resolve));
    await transport.start().catch((error: unknown) => {
      throw failure(`${command} could not be run: ${(error as Error).message}.`);
    });
    const ended = Promise.race([exited, signal.aborted || once(signal, 'abort')]).then(async () => {
      await transport.close();
      // A launcher such as npx may leave its child behind.
      for (const pid of treeOf(mark, undefined)) signalProcess(pid, 'SIGKILL');
      this.sessions.delete(session);
    });
    this.sessions.set(session, { transport, ended });
    emit(null);
    await ended;
    if (!signal.aborted)
      throw failure(
        `It has ended. ${withoutValues(complaint, [
          ...Object.values(env ?? {}),
          ...args.filter((arg) => !/[/\\]/.test(arg)),
        ])
          .slice(-complaintLength)
          .replaceAll(/\s+/g, ' ')}`.trim(),
      );
  }
}
