import { Controller } from '@nestjs/common';
import { Handles, ServiceContext } from '@orchestrator/common';
import { type Caller, type Input, type Output, type Run, runProcedures } from '@orchestrator/proto';
import { Router } from '../routing/router.ts';
import { RunRecords } from '../records/run-records.ts';
import { runView } from '../records/views.ts';
import { questionOf } from '../threads/question.ts';
import { Orders } from './orders.ts';
import { specialistsFor } from './plans.ts';

@Controller()
export class OrdersController {
  constructor(
    readonly context: ServiceContext,
    private readonly orders: Orders,
    private readonly records: RunRecords,
    private readonly router: Router,
  ) {}

  @Handles(runProcedures.start)
  async start(input: Input<typeof runProcedures.start>, caller: Caller): Promise<Run> {
    const { runId, note } = await this.orders.start(input, caller);
    return { ...runView((await this.records.find(runId, caller)).run), ...(note && { note }) };
  }

  @Handles(runProcedures.retry)
  async retry({ run_id: id, task }: Input<typeof runProcedures.retry>, caller: Caller): Promise<Run> {
    await this.orders.retry((await this.records.find(id, caller)).run, task);
    return runView((await this.records.find(id, caller)).run);
  }

  @Handles(runProcedures.choose)
  async choose(
    input: Input<typeof runProcedures.choose>,
    caller: Caller,
  ): Promise<Output<typeof runProcedures.choose>> {
    const { message, localOnly } = questionOf({ ...input, message: input.task });
    return specialistsFor(await this.router.roster(), message, {
      caller,
      localOnly: localOnly || input.local_only === true,
    });
  }
}
