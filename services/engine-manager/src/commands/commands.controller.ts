import { join } from 'node:path';
import { Controller, type OnModuleDestroy } from '@nestjs/common';
import {
  Bus,
  Handles,
  serveStream,
  ServiceContext,
  SettingsFeed,
  type StreamCall,
  TicketGate,
} from '@orchestrator/common';
import {
  approvalProcedures,
  files,
  type Input,
  limits,
  MiB,
  OrchestratorError,
  type Output,
  type Sandbox,
  streams,
} from '@orchestrator/proto';
import { chooseSandbox, defaultImage } from './choose-sandbox.ts';
import { runInBubblewrap } from './in-bubblewrap.ts';
import { Containers } from './in-container.ts';
import type { Job } from './job.ts';
import { runOnHost } from './on-host.ts';

/** Runs the commands that have been approved, each on a scratch copy. */
@Controller()
export class CommandsController implements OnModuleDestroy {
  readonly onModuleDestroy: () => void;
  private readonly containers: Containers;

  constructor(
    readonly context: ServiceContext,
    private readonly bus: Bus,
    private readonly gate: TicketGate,
    private readonly settings: SettingsFeed<'engine-manager'>,
  ) {
    this.containers = new Containers(join(context.dataDir, 'containers'));
    void this.containers.removeLeftovers();
    this.onModuleDestroy = serveStream(bus, context, streams.runCommand, (input, call) => this.run(input, call));
  }

  @Handles(approvalProcedures.chooseSandbox)
  async choose({ image: asked }: Input<typeof approvalProcedures.chooseSandbox>): Promise<Sandbox> {
    return chooseSandbox(asked ?? (await this.settings.current()).sandbox.image);
  }

  private async run(
    { ticket, action, author }: Input<typeof streams.runCommand>,
    { caller, signal, emit }: StreamCall<Output<typeof streams.runCommand>>,
  ): Promise<void> {
    this.gate.redeem(ticket, action);
    const { changeSet, command, network, sandbox } = action;
    if (sandbox.kind === 'none' && this.context.layout.mountedRoot) {
      throw new OrchestratorError(
        'forbidden',
        'Under docker compose, nothing can run directly on the computer.',
        'The user has to run this command themselves.',
      );
    }
    const { timeoutMs } = (await this.settings.current()).sandbox;
    const scratch = await this.bus.call(files.makeScratch, { changeSet, author }, { caller });
    const overLimit = new AbortController();
    const timer = setTimeout(() => overLimit.abort(`It was stopped after ${String(timeoutMs / 1000)} s.`), timeoutMs);
    let printed = 0;
    const onOutput = (text: string): void => {
      printed += text.length;
      if (printed <= limits.messageBytes) emit({ text });
      else overLimit.abort(`It was stopped after printing ${String(limits.messageBytes / MiB)} MiB.`);
    };
    const job: Job = {
      ...scratch,
      root: changeSet.root,
      command,
      network,
      signal: AbortSignal.any([signal, overLimit.signal]),
      onOutput,
    };
    const exitCode = await this.start(job, sandbox)
      .catch(async (error: unknown) => {
        await this.bus.call(files.endScratch, { id: scratch.id, keep: false });
        throw error;
      })
      .finally(() => clearTimeout(timer));
    // What a command that was cut off has written may be half done.
    const changes = await this.bus.call(files.endScratch, {
      id: scratch.id,
      keep: !job.signal.aborted && !action.keepsNothing,
    });
    const ending = overLimit.signal.aborted ? String(overLimit.signal.reason) : `Exit code ${String(exitCode)}.`;
    emit({ succeeded: exitCode === 0, ending: `${ending}\n${changes}`.trim() });
  }

  private start(job: Job, { kind, image = defaultImage }: Sandbox): Promise<number | null> {
    if (job.signal.aborted) return Promise.resolve(null);
    if (kind === 'container') return this.containers.run(job, image);
    return kind === 'bubblewrap' ? runInBubblewrap(job) : runOnHost(job);
  }
}
