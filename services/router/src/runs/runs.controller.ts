import { Controller } from '@nestjs/common';
import { Handles, replicaId, ServiceContext } from '@orchestrator/common';
import {
  approvalProcedures,
  type Caller,
  type Settlement,
  type Input,
  type Message,
  type Operations,
  operations,
  type Output,
  procedures,
} from '@orchestrator/proto';
import { Executor } from './executor.ts';
import { RunStore } from './run.store.ts';

@Controller()
export class RunsController {
  constructor(
    readonly context: ServiceContext,
    private readonly executor: Executor,
    private readonly store: RunStore,
  ) {}

  @Handles(operations.cancel_run)
  async cancel(
    { run_id: id }: Input<Operations['cancel_run']>,
    caller: Caller,
  ): Promise<Output<Operations['cancel_run']>> {
    await this.executor.stop(await this.store.requestStop(id, caller));
    return { id, status: (await this.store.standing(id))?.status ?? 'cancelled' };
  }

  @Handles(approvalProcedures.settle)
  async settle(settlement: Settlement): Promise<true> {
    await this.executor.settle(settlement);
    return true;
  }

  @Handles(approvalProcedures.settleHeld)
  settleHeld(settlement: Settlement): Promise<boolean> {
    return this.executor.settleHeld(settlement);
  }

  @Handles(procedures.liveMessages)
  liveMessages({ runId }: Input<typeof procedures.liveMessages>): Promise<Message[] | null> {
    return this.executor.openMessages({ id: runId, holder: replicaId });
  }

  @Handles(procedures.stopRun)
  stopRun({ runId }: Input<typeof procedures.stopRun>): Promise<boolean> {
    return this.executor.interrupt({ id: runId, holder: replicaId });
  }
}
