import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Bus, derivedId, ServiceContext, TicketSigner } from '@orchestrator/common';
import {
  type ActionOf,
  approvalProcedures,
  files,
  holdsUpStep,
  isRunAction,
  OrchestratorError,
  owner,
  type Settlement,
} from '@orchestrator/proto';
import { Guests } from '../access/guests.ts';
import { ApprovalStore, type Move, type Row } from './approval.store.ts';
import { ModelActions } from './model-actions.ts';
import { countOf } from './wording.ts';

const sweepMs = 1000;

/**
 * Does what a decision calls for. An approval's `owed` says what is left, and each part is safe to repeat, so a
 * decision that has been stored is carried out whichever service dies meanwhile.
 */
@Injectable()
export class FollowThrough implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly inProgress = new Map<string, Promise<void>>();
  private sweeper: NodeJS.Timeout | undefined;

  constructor(
    private readonly context: ServiceContext,
    private readonly bus: Bus,
    private readonly guests: Guests,
    private readonly models: ModelActions,
    private readonly signer: TicketSigner,
    private readonly store: ApprovalStore,
  ) {}

  onApplicationBootstrap(): void {
    this.sweepSoon();
  }

  onModuleDestroy(): void {
    clearTimeout(this.sweeper);
  }

  /** Throws if the action failed, or has to wait for a service. Telling the run may be left for later. */
  finish(id: string): Promise<void> {
    const work = (this.inProgress.get(id) ?? Promise.resolve()).catch(() => undefined).then(() => this.workOff(id));
    this.inProgress.set(id, work);
    return work.finally(() => {
      if (this.inProgress.get(id) === work) this.inProgress.delete(id);
      this.sweepSoon();
    });
  }

  private sweepSoon(): void {
    clearTimeout(this.sweeper);
    this.sweeper = setTimeout(
      () => void this.sweep().catch((error: unknown) => this.context.log.warn({ err: error }, 'approvals not swept')),
      sweepMs,
    ).unref();
  }

  private async sweep(): Promise<void> {
    if (!(await this.store.anyOwed())) return;
    for (const { id } of await this.store.find({ owed: { not: null } }))
      if (!this.inProgress.has(id)) await this.finish(id).catch(() => undefined);
  }

  private async workOff(id: string): Promise<void> {
    let row = await this.store.get(id, owner);
    if (row.owed === 'act' || row.owed === 'undo') {
      const { owed } = row;
      const done = await (owed === 'undo' ? this.undo(row) : this.act(row)).catch((error: unknown) =>
        this.fail(row, error),
      );
      await this.store.move(row, { ...done, from: { owed }, to: { ...done.to, owed: row.runId ? 'tell' : null } });
      row = await this.store.get(id, owner);
    }
    if (row.owed !== 'tell') return;
    const settlement = this.settlementOf(row);
    const notices = [settlement, ...(settlement.discarded ? await this.noticesOfDiscard(row) : [])];
    const told = await Promise.all(notices.map((notice) => this.bus.call(approvalProcedures.settle, notice))).catch(
      () => false,
    );
    if (told) await this.store.move(row, { from: { owed: 'tell', status: row.status }, to: { owed: null } });
  }

  /** For the earlier runs whose changes these held. */
  private async noticesOfDiscard({ id, runId }: Row): Promise<Settlement[]> {
    const [older] = await this.store.find({ replacedBy: id });
    if (older?.action.kind !== 'changes' || !older.action.revisable) return [];
    const outcome = 'These changes were dropped with the proposal that replaced them.';
    const own =
      older.runId && older.runId !== runId
        ? [{ approvalId: older.id, runId: older.runId, event: 'dropped', outcome, discarded: true }]
        : [];
    return [...own, ...(await this.noticesOfDiscard(older))];
  }

  private async act(row: Row): Promise<Omit<Move, 'from'>> {
    const { action, status, comment } = row;
    if (status === 'rejected') {
      if (action.kind === 'changes' && !isSentBack(row))
        await this.bus.call(files.settle, { changeSet: action.changeSet, applied: [], refused: action.files });
      const word =
        action.kind === 'gate' && action.records ? 'Recorded as failed' : isSentBack(row) ? 'Sent back' : 'Rejected';
      return { to: { outcome: comment ? `${word}: ${comment}` : `${word}.` } };
    }
    if (action.kind === 'changes') return this.apply(row, action);
    if (action.kind === 'gate') {
      const word = action.records ? 'Recorded as done' : 'Approved';
      return { to: { outcome: comment ? `${word}: ${comment}` : `${word}.` } };
    }
    if (isRunAction(action) || action.kind === 'undo')
      return { to: { outcome: row.standing ? 'Allowed for the rest of the run.' : 'Allowed.' } };
    if (action.kind === 'admit') {
      await this.guests.admit(action.address);
      return { to: { outcome: 'Admitted.' }, event: 'done' };
    }
    if (action.kind !== 'grant' && action.kind !== 'revoke')
      return { to: { outcome: await this.models.act(row.id, action) }, event: 'done' };
    await this.bus.call(files.changeGrant, { action, ticket: this.signer.issue(action) });
    this.bus.publish('events', { type: 'catalog.changed' });
    return { to: { outcome: action.kind === 'grant' ? 'Granted.' : 'Taken back.' }, event: 'done' };
  }

  private async apply(row: Row, proposed: ActionOf<'changes'>): Promise<Omit<Move, 'from'>> {
    const { caller, leftOut, threadId, runId, localOnly } = row;
    const action = { ...proposed, files: proposed.files.filter(({ path }) => !leftOut.includes(path)) };
    const paths = action.files.map(({ path }) => path);
    const { changeSet } = action;
    const { stale, trail } = await this.bus.call(
      files.apply,
      { action, ticket: this.signer.issue(action) },
      { caller },
    );
    const refused = proposed.files.filter(({ path }) => leftOut.includes(path));
    await this.bus.call(files.settle, { changeSet, applied: stale.length === 0 ? action.files : [], refused });
    if (stale.length === 0) {
      const outcome = [`Applied to ${countOf(paths)}.`, leftOut.length > 0 && `Left out: ${countOf(leftOut)}.`, trail]
        .filter(Boolean)
        .join(' ');
      return { to: { outcome, warning: null }, event: 'done', detail: outcome };
    }
    const why = `${countOf(stale)} changed after the diff was made, so nothing was written.`;
    const proposal = await this.bus.call(files.propose, { changeSet }, { caller });
    if (proposal.files.length === 0)
      return {
        to: { status: 'withdrawn', outcome: `${why} No change is left to make.` },
        event: 'withdrawn',
        detail: why,
      };
    const id = derivedId(row.id, 'again');
    const again = { ...action, writeId: id, files: proposal.files };
    await this.store.add({
      id,
      action: again,
      caller,
      files: proposal.notes,
      warning: `${why} This is the new diff.`,
      threadId,
      runId,
      localOnly,
    });
    return {
      to: { status: 'withdrawn', replacedBy: id, outcome: `${why} It waits for Approve again.` },
      event: 'withdrawn',
      detail: why,
    };
  }

  private async undo({ id: writeId }: Row): Promise<Omit<Move, 'from'>> {
    const action = { kind: 'undo', writeId } as const;
    const { stale } = await this.bus.call(
      files.apply,
      { action, ticket: this.signer.issue(action) },
      { caller: owner },
    );
    if (stale.length > 0) {
      throw new OrchestratorError(
        'conflict',
        `Later edits to ${countOf(stale)} are in the way, so nothing was undone.`,
        'Undo any later approval of those files first, or revert the edits.',
      );
    }
    return {
      to: { status: 'undone', outcome: 'Undone: the files are as they were before.' },
      event: 'done',
      detail: 'undone',
    };
  }

  /** A refusal puts the approval back as it was, so that nothing is lost. A service that is away is waited for. */
  private async fail(row: Row, error: unknown): Promise<never> {
    if (!(error instanceof OrchestratorError)) throw error;
    if (error.problem.code === 'unavailable')
      throw error.with({ nextStep: 'The decision is stored, and is carried out when the service is back.' });
    const warning = `${error.message} ${error.problem.nextStep}`;
    const to =
      row.owed === 'undo'
        ? { owed: null }
        : { owed: null, status: 'pending' as const, warning, decidedAt: null, leftOut: [] };
    await this.store.move(row, { from: { owed: row.owed }, to, event: 'failed', detail: error.message });
    throw error;
  }

  private settlementOf(row: Row): Settlement {
    const { id, runId, status, action, outcome, comment, replacedBy } = row;
    const settlement = {
      approvalId: id,
      runId: runId ?? '',
      event: status,
      outcome: outcome ?? '',
      replacedBy: replacedBy ?? undefined,
      discarded: action.kind === 'changes' && (status === 'undone' || (status === 'rejected' && !isSentBack(row))),
      reply: action.kind === 'gate' && status !== 'withdrawn' ? (outcome ?? '') : undefined,
    };
    if (status === 'approved' && isRunAction(action)) {
      return { ...settlement, permit: { action, ticket: this.signer.issue(action, id) } };
    }
    if (status !== 'rejected' || action.kind === 'gate' || (!comment && !holdsUpStep(action))) return settlement;
    if (isSentBack(row))
      return { ...settlement, reply: `The user has seen the changes, and asks for this:\n${comment ?? ''}` };
    const refusal =
      action.kind === 'changes'
        ? 'The user rejected your changes. They are discarded, and the files are as before.'
        : 'The user did not allow this.';
    return { ...settlement, reply: comment ? `${refusal} They said:\n${comment}` : refusal };
  }
}

/** The draft is kept, and the run works on it again. */
function isSentBack({ action, comment }: Row): boolean {
  return action.kind === 'changes' && action.revisable === true && Boolean(comment);
}
