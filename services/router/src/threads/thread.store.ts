import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { currentRequestId } from '@orchestrator/common';
import { Database } from '@orchestrator/common/database';
import { type Caller, callerKey, limits, maySee, OrchestratorError } from '@orchestrator/proto';
import type { Prisma, PrismaClient, Run, Thread } from '../generated/client.ts';
import { openSteps } from '../runs/progress.ts';
import { inOrder, type RunWithSteps } from '../runs/run.store.ts';
import type { Plan } from '../runs/strategies.ts';
import { type Question, titleOf } from './question.ts';

export interface NewTurn {
  runId: string;
  threadId: string | undefined;
  question: Question;
  pin: string;
  model: string | undefined;
  plan: Plan;
}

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
          ...(caller.role !== 'owner' && { createdBy: callerKey(caller) }),
          ...(last && { updatedAt: { lte: last.updatedAt }, NOT: { updatedAt: last.updatedAt, id: { gte: last.id } } }),
        },
        orderBy: [{ updatedAt: 'desc' }, { id: 'desc' }],
        take: limit,
      });
    });
  }

  /** Stores the message and the open steps that will answer it. Once this returns, the message is acknowledged. */
  addTurn(turn: NewTurn, caller: Caller): Promise<{ thread: Thread; run: RunWithSteps }> {
    return this.database.write(async (db) => {
      const { runId, threadId, question, plan } = turn;
      const known = threadId === undefined ? undefined : await visibleThread(db, threadId, caller);
      const steps = openSteps(runId, plan, []);
      const speakers = steps.flatMap(({ backend }) => backend ?? []);
      const earlierSpeakers = ((known?.agents ?? []) as string[]).filter((id) => !speakers.includes(id));
      const now = new Date();
      const changes = {
        pin: turn.pin,
        model: turn.model ?? null,
        localOnly: question.localOnly || (known?.localOnly ?? false),
        agents: [...earlierSpeakers, ...speakers],
        turns: (known?.turns ?? 0) + 1,
        lastRunId: runId,
        activeRunId: known?.activeRunId ?? runId,
        updatedAt: now,
      };
      const thread = known
        ? await db.thread.update({ where: { id: known.id }, data: changes })
        : await db.thread.create({
            data: {
              id: randomUUID(),
              createdBy: callerKey(caller),
              title: titleOf(question.message),
              createdAt: now,
              ...changes,
            },
          });
      const run = await db.run.create({
        data: {
          id: runId,
          threadId: thread.id,
          turn: thread.turns,
          requestId: currentRequestId() ?? null,
          message: question.message,
          context: question.context,
          plan: plan as Prisma.InputJsonObject,
          status: 'queued',
          createdAt: now,
        },
      });
      await db.step.createMany({ data: steps });
      return { thread, run: { ...run, steps } };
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
