import { Injectable } from '@nestjs/common';
import { Bus, ServiceContext } from '@orchestrator/common';
import { type Arguments, host, OrchestratorError, type Output, type ProcessState } from '@orchestrator/proto';
import { cardVariables, type Launch, type Runner } from './runner.ts';

export const howToStartHost = 'Run `npm run -s cli -- host` in the checkout, and leave it running.';

/** The way to the spawner, which is always over the bus. */
@Injectable()
export class HostRunner implements Runner {
  constructor(
    private readonly context: ServiceContext,
    private readonly bus: Bus,
  ) {}

  call<P extends (typeof host)[keyof typeof host]>(procedure: P, input: Arguments<P>): Promise<Output<P>> {
    return this.bus.call(procedure, input).catch((error: unknown) => {
      const absent =
        error instanceof OrchestratorError && error.problem.code === 'unavailable' && this.context.layout.mountedRoot;
      throw absent
        ? new OrchestratorError('unavailable', 'A container cannot start programs on the host.', howToStartHost)
        : error;
    });
  }

  async launch(id: string, { engine, args, env, cards }: Launch): Promise<void> {
    await this.call(host.launch, { id, engine, args, env: { ...cardVariables(cards), ...env } });
  }

  inspect(id: string, withLog: boolean): Promise<ProcessState> {
    return this.call(host.inspect, { id, withLog });
  }

  async stop(id: string): Promise<void> {
    await this.call(host.stop, { id });
  }
}
