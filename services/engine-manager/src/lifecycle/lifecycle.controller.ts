import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { Controller, type OnModuleDestroy } from '@nestjs/common';
import { Bus, Handles, serveStream, ServiceContext, TicketGate } from '@orchestrator/common';
import {
  type ActionOf,
  type Compile,
  engineKindSchema,
  engines,
  type Hardware,
  host,
  type Input,
  type Instance,
  ollamaServerId,
  operations,
  OrchestratorError,
  type Output,
  streams,
  type Support,
} from '@orchestrator/proto';

import { deleteImports } from '../drivers/ollama-import.ts';
import { ServerProcesses } from '../drivers/server-processes.ts';
import { HostRunner } from '../runners/host-runner.ts';
import { Compiles } from './compiles.ts';
import { Engines } from './engines.ts';
import { Memory } from './memory.ts';
import { Survey } from './survey.ts';

const logShown = 64_000;
/** Ollama logs every request. */
const ourOwnChecks = /^\[GIN\].* GET .*\n/gm;

@Controller()
export class LifecycleController implements OnModuleDestroy {
  readonly onModuleDestroy: () => void;

  constructor(
    readonly context: ServiceContext,
    bus: Bus,
    private readonly compiles: Compiles,
    private readonly running: Engines,
    private readonly gate: TicketGate,
    private readonly memory: Memory,
    private readonly onHost: HostRunner,
    private readonly processes: ServerProcesses,
    private readonly survey: Survey,
  ) {
    this.onModuleDestroy = serveStream(bus, context, streams.useModel, async ({ backend }, { signal, emit }) => {
      const use = new AbortController();
      const held = AbortSignal.any([signal, use.signal]);
      try {
        const { origin, state, serving } = await running.use(backend, held, (waitingFor) => emit({ waitingFor }));
        emit({
          baseUrl: `${origin}/v1`,
          apiKey: state.apiKey,
          model: state.servedAs ?? serving.model,
          contextTokens: state.contextTokens,
        });
        if (!held.aborted) await once(held, 'abort');
      } catch (error) {
        if (!signal.aborted) throw error;
      } finally {
        use.abort();
      }
    });
  }

  @Handles(operations.list_hardware)
  hardware(): Promise<Hardware> {
    return this.memory.hardware();
  }

  @Handles(engines.instances)
  instances(): Promise<Instance[]> {
    return this.running.instances();
  }

  @Handles(engines.compiles)
  listCompiles(): Compile[] {
    return [...this.compiles.latest.values()];
  }

  @Handles(engines.support)
  support(wanted: Input<typeof engines.support>): Promise<Support[]> {
    return Promise.all(engineKindSchema.options.map((engine) => this.survey.of(engine, wanted, this.running.ollama())));
  }

  @Handles(engines.judge)
  async judge({ wishes }: Input<typeof engines.judge>): Promise<Output<typeof engines.judge>> {
    const residents = this.running.residents();
    const judge = await this.memory.judge(residents);
    return wishes.map((wish) => {
      try {
        return judge(wish);
      } catch (error) {
        if (error instanceof OrchestratorError) return error.message;
        throw error;
      }
    });
  }

  @Handles(engines.logs)
  async logs({ backend }: Input<typeof engines.logs>): Promise<string> {
    const own = this.running.all.get(backend);
    const loaded = own && !own.hasEnded && own.serving.engine === 'ollama' ? this.running.ollama() : own;
    const log = !loaded || loaded.hasEnded ? loaded?.lastLog : (await this.processes.inspect(loaded, true)).log;
    const shown = stripVTControlCharacters(log ?? '')
      .replaceAll(ourOwnChecks, '')
      .slice(-logShown);
    // An engine may print its settings.
    return loaded?.state.apiKey ? shown.replaceAll(loaded.state.apiKey, '…') : shown;
  }

  @Handles(engines.act)
  async act({ approvalId, ticket, action, jobs }: Input<typeof engines.act>): Promise<true> {
    this.gate.redeem(ticket, action);
    if (action.kind === 'compile') await this.compiles.start(action.model);
    else if (action.kind === 'delete_compiled') await this.deleteCompiled(action.model);
    else if (action.kind === 'stop') await this.stop(action);
    else {
      await Promise.all(action.replaces.map((backend) => this.running.stop(backend)));
      await this.running.start(action.serving, { approvalId, jobs, mayPull: action.pullsImage !== undefined });
    }
    return true;
  }

  private async stop({ backends, remove, compile }: ActionOf<'stop'>): Promise<void> {
    for (const [backend, loaded] of this.running.all) loaded.leavesForGood ||= remove && backends.includes(backend);
    await Promise.all(
      backends.filter((backend) => backend !== ollamaServerId).map((backend) => this.running.stop(backend)),
    );
    const origin = remove ? (await this.survey.of('ollama', {}, this.running.ollama())).origin : undefined;
    if (origin) await deleteImports(origin, backends);
    if (backends.includes(ollamaServerId)) await this.running.stop(ollamaServerId);
    if (compile) await this.compiles.stop();
  }

  private async deleteCompiled(model: string): Promise<void> {
    await this.onHost.call(host.deleteCompiled, { model });
    this.compiles.latest.delete(model);
  }
}
