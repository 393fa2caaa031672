import { Injectable } from '@nestjs/common';
import { Bus } from '@orchestrator/common';
import { Database } from '@orchestrator/common/database';
import {
  type Action,
  type Approval,
  type AuditEntry,
  type Caller,
  callerKey,
  type FileNote,
  limits,
  maySee,
  OrchestratorError,
} from '@orchestrator/proto';
import type { Prisma, PrismaClient, Approval as Stored } from '../generated/client.ts';
import { audit, nameOf } from './audit-log.ts';
import { summaryOf } from './wording.ts';

export type Row = Omit<Stored, 'action' | 'caller' | 'files' | 'leftOut'> & {
  action: Action;
  caller: Caller;
  files: FileNote[];
  leftOut: string[];
};
type Where = Prisma.ApprovalWhereInput;

export interface Request {
  id: string;
  action: Action;
  caller: Caller;
  files?: FileNote[];
  warning?: string | undefined;
  threadId?: string | null;
  runId?: string | null;
  localOnly?: boolean | undefined;
}

export interface Move {
  /** The move is made only if the approval is still like this. */
  from: Where;
  to: Partial<
    Pick<
      Row,
      'status' | 'owed' | 'outcome' | 'warning' | 'comment' | 'leftOut' | 'standing' | 'decidedAt' | 'replacedBy'
    >
  >;
  by?: Caller;
  event?: AuditEntry['event'];
  detail?: string | undefined;
}

/** The queue. Every change is conditional and in the audit log, so two deciders cannot both win. */
@Injectable()
export class ApprovalStore {
  constructor(
    private readonly bus: Bus,
    private readonly database: Database<PrismaClient>,
  ) {}

  async find(where: Where, take = 1000): Promise<Row[]> {
    if (!(await this.database.hasRows('Approval'))) return [];
    return (await this.database.read((db) =>
      db.approval.findMany({ where, orderBy: { createdAt: 'desc' }, take }),
    )) as unknown as Row[];
  }

  anyOwed(): Promise<boolean> {
    return this.database.hasRows('Approval WHERE owed IS NOT NULL');
  }

  /** Someone else's looks exactly like one that does not exist. */
  async get(id: string, caller: Caller): Promise<Row> {
    const [row] = await this.find({ id });
    if (row && maySee(caller, row.requester)) return row;
    throw new OrchestratorError('not_found', `There is no approval ${id}.`, 'Pick one from list_approvals.');
  }

  /** A thread has one proposal of changes at a time: a newer one holds the older. */
  async add({
    id,
    action,
    caller,
    files = [],
    warning,
    threadId = null,
    runId = null,
    localOnly = false,
  }: Request): Promise<Row> {
    const row = await this.database.write(async (db) => {
      const known = await db.approval.findUnique({ where: { id } });
      if (known) return known;
      const requester = callerKey(caller);
      const summary = summaryOf(action);
      const root = action.kind === 'changes' ? action.changeSet.root : null;
      for (const older of root ? await db.approval.findMany({ where: { threadId, root, status: 'pending' } }) : []) {
        await db.approval.update({
          where: { id: older.id },
          data: { status: 'withdrawn', replacedBy: id, outcome: 'A newer proposal has taken its place.' },
        });
        await audit(db, undefined, 'withdrawn', older.summary, older.id);
      }
      if (
        caller.role !== 'owner' &&
        (await db.approval.count({ where: { requester, status: 'pending' } })) >= limits.pendingApprovals
      ) {
        throw new OrchestratorError(
          'rate_limited',
          `${String(limits.pendingApprovals)} of your requests already wait for Approve.`,
          'Ask the owner to decide some.',
        );
      }
      await audit(db, caller, 'requested', summary, id);
      const asked = {
        id,
        threadId,
        runId,
        localOnly,
        root,
        summary,
        warning: warning ?? null,
        requester,
        requesterName: await nameOf(db, caller),
      };
      return db.approval.create({
        data: { ...asked, action, caller, files, leftOut: [], status: 'pending', createdAt: new Date() },
      });
    });
    this.announce();
    return row as unknown as Row;
  }

  /** False if the approval was no longer in the state to move from. */
  async move({ id, summary }: Row, { from, to, by, event, detail }: Move): Promise<boolean> {
    const moved = await this.database.write(async (db) => {
      const { count } = await db.approval.updateMany({ where: { ...from, id }, data: to });
      if (count > 0 && event) await audit(db, by, event, detail ? `${summary}: ${detail}` : summary, id);
      return count > 0;
    });
    if (moved) this.announce();
    return moved;
  }

  private announce(): void {
    this.bus.publish('events', { type: 'approvals.changed' });
  }
}

export function viewOf(row: Row): Approval {
  const { id, status, summary, action, requester, requesterName, files, leftOut } = row;
  return {
    id,
    status,
    summary,
    action,
    requester,
    requesterName,
    files: files.length > 0 ? files : undefined,
    leftOut: leftOut.length > 0 ? leftOut : undefined,
    warning: row.warning ?? undefined,
    threadId: row.threadId ?? undefined,
    runId: row.runId ?? undefined,
    createdAt: row.createdAt.getTime(),
    decidedAt: row.decidedAt?.getTime(),
    comment: row.comment ?? undefined,
    outcome: row.outcome ?? undefined,
    replacedBy: row.replacedBy ?? undefined,
  };
}
