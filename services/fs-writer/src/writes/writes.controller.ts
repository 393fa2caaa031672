import { Controller } from '@nestjs/common';
import { Handles, ServiceContext, TicketGate } from '@orchestrator/common';
import { type Caller, files, type Input, type Output } from '@orchestrator/proto';
import { Trails } from '../trail/trails.ts';
import { Writer } from './writer.ts';

@Controller()
export class WritesController {
  constructor(
    readonly context: ServiceContext,
    private readonly gate: TicketGate,
    private readonly trails: Trails,
    private readonly writer: Writer,
  ) {}

  @Handles(files.apply)
  async apply({ ticket, action }: Input<typeof files.apply>, caller: Caller): Promise<Output<typeof files.apply>> {
    this.gate.redeem(ticket, action);
    if (action.kind === 'undo') return { stale: await this.writer.undo(action, caller) };
    const stale = await this.writer.apply(action, caller);
    return { stale, trail: stale.length === 0 ? await this.trails.write(action, caller) : undefined };
  }

  @Handles(files.checkTrail)
  async checkTrail({ root }: Input<typeof files.checkTrail>, caller: Caller): Promise<true> {
    await this.trails.repositoryOf(root, caller);
    return true;
  }
}
