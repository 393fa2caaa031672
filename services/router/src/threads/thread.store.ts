import { Injectable } from '@nestjs/common';

import { Database } from '@orchestrator/common/database';
import { type Attachment, type Caller, callerKey, limits, maySee, OrchestratorError } from '@orchestrator/proto';
import type { Prisma, PrismaClient, Run, Thread } from '../generated/client.ts';
import { historyBefore, imagesFor } from '../prompts/history.ts';
import { dated, happeningsOf } from '../runs/journal.ts';
import { addToLog, type ClaimedRun, inOrder, planOf, requireRoomForRun, type RunWithSteps } from '../runs/run.store.ts';
import { newThread, type NewTurn, rowsFor, type StoredTurn } from './new-turn.ts';

export interface ThreadPage {
  thread: Thread;
  /** Oldest first. */
  runs: RunWithSteps[];
}

@Injectable()
export class ThreadStore {
  constructor(private readonly database: Database<PrismaClient>) {}

  get(id: string, caller: Caller): Promise<Thread> {
    return this.database.read((db) => visibleThread(db, id, caller));
  }

  page(id: string, caller: Caller, beforeTurn: number | undefined): Promise<ThreadPage> {
    return this.database.read(async (db) => {
      const thread = await visibleThread(db, id, caller);
      const runs = await db.run.findMany({
        where: { threadId: id, ...(beforeTurn && { turn: { lt: beforeTurn } }) },
        orderBy: { turn: 'desc' },
        take: limits.pageTurns,
        include: { steps: inOrder },
      });
      return { thread, runs: runs.reverse() };
    });
  }

  list(caller: Caller, limit: number, after: string | undefined): Promise<Thread[]> {
    return this.database.read(async (db) => {
      const last = after === undefined ? undefined : await visibleThread(db, after, caller);
      return db.thread.findMany({
        where: {
          isChat: true,
          ...(caller.role !== 'owner' && { createdBy: callerKey(caller) }),
          // Any program on a guest's machine is that guest, so these are reached by their unguessable id alone.
          ...(caller.role === 'guest' && { localOnly: false }),
          ...(last && { updatedAt: { lte: last.updatedAt }, NOT: { updatedAt: last.updatedAt, id: { gte: last.id } } }),
        },
        orderBy: [{ updatedAt: 'desc' }, { id: 'desc' }],
        take: limit,
      });
    });
  }

  /**
   * Stores a message and the open steps that will answer it. If the thread is idle, this replica claims the run, and
   * `begin` is called ahead of the writes, so that the model reads the prompt while the disk works. The lock is
   * already held then, so nothing can come between.
   */
  addTurn(turn: NewTurn, caller: Caller, begin: (claimed: ClaimedRun) => Promise<void>): Promise<StoredTurn> {
    return this.database.write(async (db) => {
      if (Date.now() > turn.notAfter) {
        throw new OrchestratorError('unavailable', 'The router was too busy to take the message.', 'Send it again.');
      }
      await requireRoomForRun(db, caller);
      const known = turn.threadId === undefined ? undefined : await visibleThread(db, turn.threadId, caller);
      if ((turn.afterTurn ?? 0) > (known?.turns ?? 0))
        throw new OrchestratorError(
          'invalid_input',
          `The thread has no turn ${String(turn.afterTurn)}.`,
          'Take after_turn from chat_get.',
        );
      const { files = [] } = turn.question;
      const { thread, run } = rowsFor(turn, known ?? newThread(turn, caller));
      if (run.status === 'running') {
        const history = await historyBefore(db, run);
        await begin({ run, history, images: await imagesFor(db, run, history, files), thread });
      }

      const { steps, ...runRow } = run;
      const data = { ...thread, agents: thread.agents as string[] };
      const select = { id: true };
      await (known ? db.thread.update({ where: { id: thread.id }, data, select }) : db.thread.create({ data, select }));
      await db.run.create({ data: { ...runRow, plan: run.plan as Prisma.InputJsonObject }, select });
      for (const step of steps) await db.step.create({ data: step, select: { position: true } });
      for (const file of files)
        await db.attachment.create({ data: { id: file.id, runId: run.id, data: file.data }, select });
      await addToLog(db, run.id, dated([{ type: 'run', status: run.status }, ...happeningsOf([], [], steps)]));
      return { thread, run };
    });
  }

  update(
    id: string,
    { title, keepLocal }: { title: string | undefined; keepLocal: boolean },
    caller: Caller,
  ): Promise<Thread> {
    return this.database.write(async (db) => {
      const { activeRunId } = await visibleThread(db, id, caller);
      // Its speakers have been chosen already.
      if (keepLocal && activeRunId)
        throw new OrchestratorError('conflict', 'A reply is being written in this chat.', 'Stop it, or let it end.');
      return db.thread.update({
        where: { id },
        data: { title, ...(keepLocal && { localOnly: true, keptLocal: true }) },
      });
    });
  }

  attachment(id: string, caller: Caller): Promise<Attachment & { data: string }> {
    return this.database.read(async (db) => {
      const row = await db.attachment.findUnique({ where: { id }, include: { run: { include: { thread: true } } } });
      const file = row && planOf(row.run).attachments?.find((one) => one.id === id);
      if (file && maySee(caller, row.run.thread.createdBy))
        return { ...file, data: Buffer.from(row.data).toString('base64') };
      throw new OrchestratorError(
        'not_found',
        `There is no attachment ${id}.`,
        "Take its id from a message's attachments.",
      );
    });
  }

  /** Returns the run that was in progress, if any. */
  delete(id: string, caller: Caller): Promise<Run | null> {
    return this.database.write(async (db) => {
      const { activeRunId } = await visibleThread(db, id, caller);
      const active = activeRunId === null ? null : await db.run.findUnique({ where: { id: activeRunId } });
      await db.thread.delete({ where: { id } });
      return active;
    });
  }
}

/** Someone else's thread looks exactly like one that does not exist. */
async function visibleThread(db: PrismaClient, id: string, caller: Caller): Promise<Thread> {
  const thread = await db.thread.findUnique({ where: { id } });
  if (thread && maySee(caller, thread.createdBy)) return thread;
  throw new OrchestratorError('not_found', `There is no thread ${id}.`, 'Pick one from chat_list, or start a new one.');
}
