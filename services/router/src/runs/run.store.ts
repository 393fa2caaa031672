import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { nobody, replicaId } from '@orchestrator/common';
import { Database } from '@orchestrator/common/database';
import { type Caller, callerKey, limits, maySee, OrchestratorError, tooManyRuns } from '@orchestrator/proto';
import type { Exchange } from '../agent/transcript.ts';
import type { Prisma, PrismaClient, Run, Step, Thread } from '../generated/client.ts';
import type { Plan } from '../strategies/plan.ts';
import type { PastTurn } from '../prompts/conversation.ts';
import { historyBefore, type Images, imagesFor } from '../prompts/history.ts';
import { dated, type Entry, happeningsOf } from './journal.ts';
import { hasEnded, type Progress } from './progress.ts';
import type { Addition } from './settlement.ts';

export type RunWithSteps = Run & { steps: Step[] };

export interface ClaimedRun {
  run: RunWithSteps;
  history: PastTurn[];
  images: Images;
  thread: Pick<Thread, 'localOnly' | 'createdBy'>;
}

export function planOf({ plan }: Pick<Run, 'plan'>): Plan {
  return plan as unknown as Plan;
}

export function callerOf({ caller }: Plan): Caller {
  return caller ?? nobody;
}

export function noSuchRun(id: string): OrchestratorError {
  return new OrchestratorError(
    'not_found',
    `There is no run ${id}.`,
    "Use an id from list_runs, or a message's runId.",
  );
}

/** Row by row, since Prisma keeps the plan of a `create` and compiles a `createMany` anew each time. */
export async function addToLog(db: PrismaClient, runId: string, entries: Entry[]): Promise<void> {
  for (const { at, happening } of entries)
    await db.event.create({
      data: { runId, at, type: happening.type, body: JSON.stringify(happening) },
      select: { id: true },
    });
}

export async function requireRoomForRun(db: PrismaClient, caller: Caller): Promise<void> {
  if (caller.role === 'owner') return;
  const where = { status: { in: ['queued' as const, 'running' as const] }, thread: { createdBy: callerKey(caller) } };
  if ((await db.run.count({ where })) >= limits.activeRuns) throw tooManyRuns();
}

export function interruptionsOf({ attempt, resumes }: Run): number {
  return attempt - resumes - 1;
}

/** The backends that have spoken, the latest last. */
export function agentsAfter({ agents }: Pick<Thread, 'agents'>, steps: Step[]): string[] {
  const speakers = new Set(steps.flatMap(({ backend }) => backend ?? []));
  return [...(agents as string[]).filter((id) => !speakers.has(id)), ...speakers];
}

export const inOrder = { orderBy: { position: 'asc' } } as const;

export function claimAfter(attempt: number): Pick<Run, 'attempt' | 'holder' | 'status'> {
  return { attempt: attempt + 1, holder: replicaId, status: 'running' };
}

@Injectable()
export class RunStore {
  constructor(private readonly database: Database<PrismaClient>) {}

  /** The runs whose turn it is. */
  async active(): Promise<string[]> {
    const threads = await this.database.read((db) =>
      db.thread.findMany({ where: { activeRunId: { gt: '' } }, select: { activeRunId: true } }),
    );
    return threads.flatMap(({ activeRunId }) => activeRunId ?? []);
  }

  standing(id: string): Promise<Pick<Run, 'status' | 'attempt' | 'stopRequested' | 'holder'> | null> {
    const select = { holder: true, status: true, attempt: true, stopRequested: true };
    return this.database.read((db) => db.run.findUnique({ where: { id }, select }));
  }

  /** Takes a run for this replica, provided that it has not ended and nobody has claimed it since `attempt`. */
  claim(id: string, attempt: number): Promise<ClaimedRun | undefined> {
    return this.database.write(async (db) => {
      const [run] = await db.run.updateManyAndReturn({
        where: { id, attempt, status: { in: ['queued', 'running'] } },
        data: claimAfter(attempt),
      });
      if (!run) return undefined;
      const steps = await db.step.findMany({ where: { runId: id }, ...inOrder });
      const thread = await db.thread.findUniqueOrThrow({ where: { id: run.threadId } });
      const history = await historyBefore(db, run);
      return { run: { ...run, steps }, history, images: await imagesFor(db, run, history), thread };
    });
  }

  findWhole(id: string): Promise<(RunWithSteps & { thread: Thread }) | null> {
    return this.database.read((db) => db.run.findUnique({ where: { id }, include: { thread: true, steps: inOrder } }));
  }

  /**
   * Stores the steps that have ended together with what follows, and passes the turn on if the run is over.
   * Returns the thread, or undefined if the run has been taken over or deleted and nothing was written.
   */
  commit(run: Run, ended: Step[], { opened, status }: Progress, entries: Entry[]): Promise<Thread | undefined> {
    return this.database.write(async (db) => {
      if (!(await markProgress(db, run, entries, { status, searchable: false }))) return undefined;
      for (const step of ended)
        await db.step.updateMany({ where: { runId: run.id, position: step.position }, data: step });
      for (const step of opened) await db.step.create({ data: step, select: { position: true } });
      const where = { id: run.threadId };
      const next = hasEnded(status) ? await nextInLine(db, run.threadId) : run.id;
      const thread = await db.thread.update({ where, data: { activeRunId: next, updatedAt: new Date() } });
      const agents = agentsAfter(thread, opened);
      return isDeepStrictEqual(agents, thread.agents) ? thread : db.thread.update({ where, data: { agents } });
    });
  }

  async exchanges(runId: string, lineage: number): Promise<Exchange[]> {
    const rows = await this.database.read((db) =>
      db.exchange.findMany({ where: { runId, lineage }, orderBy: { index: 'asc' } }),
    );
    return rows.map(({ body }) => body as unknown as Exchange);
  }

  /** False if the run has been taken over or deleted, and nothing was written. */
  addExchange(
    run: Run,
    place: { lineage: number; index: number },
    exchange: Exchange,
    entries: Entry[],
  ): Promise<boolean> {
    return this.database.write(async (db) => {
      if (!(await markProgress(db, run, entries))) return false;
      if (exchange.isPrivate) await db.thread.updateMany({ where: { id: run.threadId }, data: { readPrivate: true } });
      await db.exchange.create({
        data: { runId: run.id, ...place, body: exchange as unknown as Prisma.InputJsonObject },
        select: { index: true },
      });
      return true;
    });
  }

  async keepLocal(id: string): Promise<void> {
    await this.database.write((db) =>
      db.thread.updateMany({ where: { runs: { some: { id } } }, data: { localOnly: true } }),
    );
  }

  async hasReadPrivate(threadId: string): Promise<boolean> {
    return (await this.database.read((db) => db.thread.count({ where: { id: threadId, readPrivate: true } }))) > 0;
  }

  /** Undefined if the run is gone, or `add` has nothing for it. */
  extend(
    id: string,
    add: (run: RunWithSteps) => Addition | undefined,
  ): Promise<{ run: Run; thread: Thread; added: Step[] } | undefined> {
    return this.database.write(async (db) => {
      const known = await db.run.findUnique({
        where: { id },
        include: { steps: inOrder, thread: true },
      });
      const { added, status, plan, stopRequested = false } = (known && add(known)) ?? {};
      if (!known || !added || !status) return undefined;
      if (plan) await requireRoomForRun(db, callerOf(plan));
      await db.step.createMany({ data: added });
      const resumes = status === 'queued';
      const change = resumes ? 'resumed' : status === known.status ? undefined : status;
      await addToLog(db, id, dated(happeningsOf(known.steps, [], added, change)));
      const run = await db.run.update({
        where: { id: known.id },
        data: {
          status,
          ...(plan && { plan: plan as unknown as Prisma.InputJsonObject }),
          ...(resumes && { holder: null, resumes: known.attempt, stopRequested }),
        },
      });
      const activeRunId = known.thread.activeRunId ?? (resumes ? run.id : null);
      return {
        run,
        added,
        thread: await db.thread.update({ where: { id: run.threadId }, data: { activeRunId, updatedAt: new Date() } }),
      };
    });
  }

  /** Stored before anyone is told, so that a stop outlives the replica that holds the run. */
  requestStop(id: string, caller: Caller): Promise<Run> {
    return this.database.write(async (db) => {
      const run = await db.run.findUnique({ where: { id }, include: { thread: { select: { createdBy: true } } } });
      if (!run || !maySee(caller, run.thread.createdBy)) throw noSuchRun(id);
      return hasEnded(run.status) ? run : db.run.update({ where: { id }, data: { stopRequested: true } });
    });
  }
}

/** False if the run has been taken over or deleted. Crashes before a run's last progress are not held against it. */
async function markProgress(
  db: PrismaClient,
  { id, attempt }: Run,
  entries: Entry[],
  data: Partial<Pick<Run, 'status' | 'searchable'>> = {},
): Promise<boolean> {
  const { count } = await db.run.updateMany({ where: { id, attempt }, data: { ...data, resumes: attempt - 1 } });
  if (count > 0) await addToLog(db, id, entries);
  return count > 0;
}

async function nextInLine(db: PrismaClient, threadId: string): Promise<string | null> {
  const next = await db.run.findFirst({
    where: { threadId, status: { in: ['queued', 'running'] } },
    orderBy: { turn: 'asc' },
    select: { id: true },
  });
  return next?.id ?? null;
}
