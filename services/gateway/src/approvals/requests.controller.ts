import { isDeepStrictEqual } from 'node:util';
import { Controller } from '@nestjs/common';
import { Bus, digestOf, Handles, ServiceContext, TicketSigner } from '@orchestrator/common';
import { approvalProcedures, type Caller, files, holdsUpStep, type Input, type Output } from '@orchestrator/proto';
import { Allowances } from './allowances.ts';
import { ApprovalStore } from './approval.store.ts';
import { Approvals } from './approvals.ts';
import { warningOf } from './wording.ts';

/** Where a run puts what a model wants. Nothing on the bus can decide it. */
@Controller()
export class RequestsController {
  constructor(
    readonly context: ServiceContext,
    private readonly allowances: Allowances,
    private readonly approvals: Approvals,
    private readonly bus: Bus,
    private readonly signer: TicketSigner,
    private readonly store: ApprovalStore,
  ) {}

  @Handles(approvalProcedures.withdraw)
  async withdraw({ runId, what }: Input<typeof approvalProcedures.withdraw>, caller: Caller): Promise<true> {
    await this.approvals.withdraw(
      { runId },
      caller,
      what === 'waits' ? holdsUpStep : ({ kind }): boolean => kind === 'changes',
    );
    await this.approvals.deliverDecisions(runId, new Date());
    return true;
  }

  @Handles(approvalProcedures.request)
  async request(
    { wanted, ...request }: Input<typeof approvalProcedures.request>,
    caller: Caller,
  ): Promise<Output<typeof approvalProcedures.request>> {
    const { id, runId, threadId } = request;
    const [known] = await this.store.find({ id });
    if (known) return { summary: known.summary };
    if (wanted.kind === 'changes') {
      const proposal = await this.bus.call(files.propose, { changeSet: wanted.changeSet }, { caller });
      const [waiting] = await this.store.find({ threadId, root: wanted.changeSet.root, status: 'pending' });
      if (waiting?.action.kind === 'changes' && isDeepStrictEqual(waiting.action.files, proposal.files)) return {};
      if (proposal.files.length === 0) {
        const to = { status: 'withdrawn', outcome: 'The model has taken these changes back.' } as const;
        if (waiting) await this.store.move(waiting, { from: { status: 'pending' }, to, event: 'withdrawn' });
        return {};
      }
      // It holds the changes that it replaces, and so takes over their terms.
      const held = waiting?.action.kind === 'changes' && waiting.action.revisable ? waiting.action : undefined;
      const action = { ...held, ...wanted, writeId: id, files: proposal.files };
      const warning = request.warning ?? (held && waiting?.warning) ?? undefined;
      return {
        summary: (await this.store.add({ ...request, warning, caller, action, files: proposal.notes })).summary,
      };
    }
    if (await this.allowances.covers(runId, wanted)) return { ticket: this.signer.issue(wanted, id) };
    const standing = (await this.store.find({ runId, standing: true, status: 'approved' })).find(
      ({ action }) => digestOf(action) === digestOf(wanted),
    );
    if (standing && !request.warning) {
      await this.store.move(standing, {
        from: {},
        to: { standing: true },
        event: 'approved',
        detail: 'allowed for the rest of the run',
      });
      return { ticket: this.signer.issue(wanted, id) };
    }
    const warning = [request.warning, warningOf(wanted)].filter(Boolean).join(' ') || undefined;
    return { summary: (await this.store.add({ ...request, caller, action: wanted, warning })).summary };
  }
}
