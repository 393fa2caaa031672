import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Bus, digestOf } from '@orchestrator/common';
import {
  type Action,
  actsDirectly,
  type Approval,
  type Asked,
  toProblem,
  type Caller,
  callerKey,
  type Decision,
  files,
  type Input,
  isWholeId,
  limits,
  type Operations,
  OrchestratorError,
  type Output,
  type Thread,
} from '@orchestrator/proto';
import { GatewayOptions } from '../gateway-options.ts';
import { ApprovalStore, type Row, viewOf } from './approval.store.ts';
import { FollowThrough } from './follow-through.ts';
import { asPending, hostWarningOf } from './wording.ts';

export const plainYes: Decision = {
  decision: 'approve',
  leave_out: [],
  for_rest_of_run: false,
  confirm_unsandboxed: false,
};

/** Who may ask for what, and who may decide it. */
@Injectable()
export class Approvals {
  constructor(
    private readonly bus: Bus,
    private readonly store: ApprovalStore,
    private readonly followThrough: FollowThrough,
    private readonly options: GatewayOptions,
  ) {}

  whereToApprove(): string {
    const inGui = this.options.doors.mcpOnly ? '' : `at ${this.options.origin}/#/approvals or `;
    return `The owner decides ${inGui}with the \`approvals\` command.`;
  }

  async list(
    { status, id, thread_id: threadId, limit }: Input<Operations['list_approvals']>,
    caller: Caller,
  ): Promise<Approval[]> {
    const where = {
      ...(status !== 'all' && { status: status === 'decided' ? { not: 'pending' as const } : status }),
      // A range, which unlike LIKE uses the index.
      ...(id && { id: { gte: id, lt: `${id}~` } }),
      ...(threadId && { threadId }),
      ...(caller.role !== 'owner' && { requester: callerKey(caller) }),
      // Any program on a guest's machine is that guest, so these are reached by an unguessable id alone.
      ...(caller.role === 'guest' && !threadId && !isWholeId(id) && { localOnly: false }),
    };
    return (await this.store.find(where, limit)).map(viewOf);
  }

  async diff(
    { approval_id: id, path }: Input<Operations['get_diff']>,
    caller: Caller,
  ): Promise<Output<Operations['get_diff']>> {
    const { action } = await this.store.get(id, caller);
    const changes =
      action.kind === 'changes' ? action.files.filter((file) => path === undefined || file.path === path) : [];
    if (changes.length === 0)
      throw new OrchestratorError(
        'not_found',
        'That approval does not change such a file.',
        'Its `files` lists those that it does.',
      );
    const result = { diff: '', omitted: [] as string[] };
    for (const change of changes) {
      if (result.diff.length > limits.messageBytes) result.omitted.push(change.path);
      else result.diff += await this.bus.call(files.diff, change);
    }
    return result;
  }

  /** The owner's direct actions take the same path as any other: stored, decided, signed. */
  async ask(action: Action, caller: Caller): Promise<Approval> {
    const waiting = await this.store.find({ requester: callerKey(caller), status: 'pending', runId: null });
    const row =
      waiting.find((other) => digestOf(other.action) === digestOf(action)) ??
      (await this.store.add({ id: randomUUID(), action, caller }));
    if (!actsDirectly(caller)) return viewOf(row);

    return this.decide(row.id, plainYes, caller).catch(async (error: unknown) => {
      // The caller hears of the refusal, so it should not be left waiting as well.
      await this.store.move(row, {
        from: { status: 'pending' },
        to: { status: 'withdrawn', outcome: toProblem(error).error },
      });
      throw error;
    });
  }

  /** What the caller of `ask` is told. */
  asked({ id, status, summary }: Approval): Asked {
    if (status !== 'pending') return { approvalRequired: false };
    return {
      approvalRequired: true,
      approvalId: id,
      note: `Waiting for Approve: ${summary}. ${this.whereToApprove()}`,
    };
  }

  async decide(id: string, decision: Decision, caller: Caller): Promise<Approval> {
    return this.decideOn(await this.decidable(id, caller), decision, caller);
  }

  /** Open to whoever started the run, since a report of their own work permits nothing. */
  async record(gate: Row, succeeded: boolean, output: string, caller: Caller): Promise<void> {
    await this.decideOn(gate, { ...plainYes, decision: succeeded ? 'approve' : 'reject', comment: output }, caller);
  }

  private async decideOn(row: Row, decision: Decision, caller: Caller): Promise<Approval> {
    const { id } = row;
    const status = decision.decision === 'approve' ? 'approved' : 'rejected';
    const terms = status === 'approved' && row.status === 'pending' ? termsOf(row, decision) : {};
    const comment = decision.comment || null;
    const to = { ...terms, status, comment, decidedAt: new Date(), owed: 'act' } as const;
    if (
      !(await this.store.move(row, {
        from: { status: 'pending' },
        to,
        by: caller,
        event: status,
        detail: comment ?? undefined,
      }))
    ) {
      const now = await this.store.get(id, caller);
      if (now.status !== status)
        throw new OrchestratorError(
          'conflict',
          `That request has been ${now.status} already.`,
          now.outcome ?? 'See list_approvals.',
        );
    }
    return this.carriedOut(id, caller);
  }

  async undo(id: string, caller: Caller): Promise<Approval> {
    const row = await this.decidable(id, caller);
    if (row.action.kind !== 'changes' || (row.status !== 'approved' && row.status !== 'undone')) {
      throw new OrchestratorError(
        'conflict',
        'That approval has written no files.',
        'Only changes that were applied can be undone.',
      );
    }
    await this.followThrough.finish(id);
    await this.store.move(row, { from: { status: 'approved' }, to: { owed: 'undo' }, by: caller, event: 'undone' });
    return this.carriedOut(id, caller);
  }

  /** For a thread that is deleted, or a run that waits no more. True if anything was waiting. */
  async withdraw(
    where: { threadId: string } | { runId: string },
    caller: Caller,
    which: (action: Action) => boolean = (): boolean => true,
  ): Promise<boolean> {
    const rows = (await this.store.find({ ...where, status: 'pending' })).filter(({ action }) => which(action));
    for (const row of rows) {
      await this.store.move(row, {
        from: { status: 'pending' },
        to: { status: 'withdrawn', outcome: 'Withdrawn.', owed: 'tell' },
        by: caller,
        event: 'withdrawn',
      });
      await this.followThrough.finish(row.id);
    }
    return rows.length > 0;
  }

  /** Sees to it that a run has heard what was decided. False if nothing was owed to it, or decided `since`. */
  async deliverDecisions(runId: string, since: Date): Promise<boolean> {
    const rows = await this.store.find({ runId, OR: [{ owed: { not: null } }, { decidedAt: { gte: since } }] });
    for (const { id } of rows) await this.followThrough.finish(id).catch(() => undefined);
    return rows.length > 0;
  }

  async onThread(thread: Thread): Promise<Thread> {
    const [waiting] = thread.messages.some(({ approvalId }) => approvalId)
      ? await this.store.find({ threadId: thread.id, status: 'pending' }, 1)
      : [];
    if (!waiting) return thread;
    const pendingApproval = asPending(viewOf(waiting));
    const note = [thread.note, `Waiting for Approve: ${pendingApproval.summary}.`, this.whereToApprove()]
      .filter(Boolean)
      .join(' ');
    return { ...thread, pendingApproval, approvalRequired: true, note };
  }

  private decidable(id: string, caller: Caller): Promise<Row> {
    if (!actsDirectly(caller))
      throw new OrchestratorError('forbidden', 'This key may not decide approvals.', this.whereToApprove());
    return this.store.get(id, caller);
  }

  private async carriedOut(id: string, caller: Caller): Promise<Approval> {
    await this.followThrough.finish(id);
    return viewOf(await this.store.get(id, caller));
  }
}

function termsOf(
  { action, files: notes }: Row,
  { leave_out: leftOut, for_rest_of_run: standing, confirm_unsandboxed: confirmed }: Decision,
): Pick<Row, 'leftOut' | 'standing'> {
  const refuse = (error: string, nextStep: string): OrchestratorError =>
    new OrchestratorError('invalid_input', error, nextStep);
  const paths = new Set(action.kind === 'changes' ? action.files.map(({ path }) => path) : []);
  const unknown = leftOut.find((path) => !paths.has(path));
  if (unknown !== undefined)
    throw refuse(`${unknown} is not one of this approval's files.`, 'Name them as its `files` does.');
  if (paths.size > 0 && new Set(leftOut).size === paths.size)
    throw refuse('Every file is left out.', 'Reject it instead.');
  const halved = notes.find(
    ({ path, movedFrom }) => movedFrom && leftOut.includes(path) && !leftOut.includes(movedFrom),
  );
  if (halved)
    throw refuse(
      `${halved.movedFrom ?? ''} moves to ${halved.path}, and would be lost.`,
      'Leave out both, or neither.',
    );
  const hostWarning = hostWarningOf(action);
  if (hostWarning && !confirmed) throw refuse(hostWarning, 'To run it all the same, approve with confirm_unsandboxed.');
  if (standing && (action.kind !== 'command' || action.network || hostWarning)) {
    throw refuse('Only a sandboxed, offline command can be allowed for the rest of a run.', 'Approve it once.');
  }
  return { leftOut: [...new Set(leftOut)], standing };
}
