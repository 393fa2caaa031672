import { Injectable } from '@nestjs/common';
import { Database } from '@orchestrator/common/database';
import {
  type Caller,
  callerKey,
  type Happening,
  type Input,
  isWholeId,
  type LogEntry,
  maySee,
  type Operations,
  type Output,
} from '@orchestrator/proto';
import { Prisma, type PrismaClient, type Thread } from '../generated/client.ts';
import type { PastTurn } from '../prompts/conversation.ts';
import { historyBefore } from '../prompts/history.ts';
import { inOrder, noSuchRun, type RunWithSteps } from '../runs/run.store.ts';

export type WholeRun = RunWithSteps & { thread: Thread };

const listedTextLength = 300;
const whole = { thread: true, steps: inOrder } as const;

/** Reads runs for those who ask about them. */
@Injectable()
export class RunRecords {
  constructor(private readonly database: Database<PrismaClient>) {}

  /** `<run>.<position>` names a step. Someone else's run looks exactly like one that does not exist. */
  async find(given: string, caller: Caller): Promise<{ run: WholeRun; position: number | undefined }> {
    const [id = '', place] = given.split('.');
    const position = place === undefined ? undefined : Number(place);
    const run = await this.database.read((db) => db.run.findUnique({ where: { id }, include: whole }));
    if (!run || !maySee(caller, run.thread.createdBy) || (position !== undefined && !run.steps[position - 1]))
      throw noSuchRun(given);
    return { run, position };
  }

  latestWith(fingerprint: string): Promise<WholeRun | null> {
    return this.database.read((db) =>
      db.run.findFirst({ where: { fingerprint }, orderBy: { createdAt: 'desc' }, include: whole }),
    );
  }

  history(run: WholeRun): Promise<PastTurn[]> {
    return this.database.read((db) => historyBefore(db, run));
  }

  /** Without their long texts, of which only the start is read. */
  list({ limit, kind, id, status, before }: Input<Operations['list_runs']>, caller: Caller): Promise<WholeRun[]> {
    return this.database.read(async (db) => {
      const runs = await db.run.findMany({
        where: {
          ...(kind ? { kind } : (id ?? status) ? {} : { kind: { in: ['dispatch', 'workflow', 'team'] } }),
          // A range, which unlike LIKE uses the index.
          ...(id && { id: { gte: id, lt: `${id}~` } }),
          ...(status && { status }),
          ...(before && { createdAt: { lt: new Date(before) } }),
          ...(caller.role !== 'owner' && {
            thread: {
              createdBy: callerKey(caller),
              ...(caller.role === 'guest' && !isWholeId(id) && { localOnly: false }),
            },
          }),
        },
        orderBy: { createdAt: 'desc' },
        take: limit,
        omit: { message: true, context: true, deviceOutput: true },
        include: {
          thread: true,
          steps: { ...inOrder, omit: { content: true, reasoning: true, activity: true, resume: true, result: true } },
        },
      });
      if (runs.length === 0) return [];
      const starts = await db.$queryRaw<{ key: string; content: string; result: string | null }[]>`
        SELECT runId || ' ' || position AS key, substr(content, 1, ${listedTextLength}) AS content, result FROM Step
        WHERE runId IN (${Prisma.join(runs.map((run) => run.id))}) AND phase IN ('single', 'synthesis', 'control', 'report', 'approval')`;
      const texts = new Map(starts.map(({ key, ...start }) => [key, start]));
      const unread = { reasoning: null, activity: null, resume: null, result: null, content: '' };
      return runs.map((run) => ({
        ...run,
        ...{ message: '', context: null, deviceOutput: null },
        steps: run.steps.map((step) => ({
          ...step,
          ...unread,
          ...texts.get(`${run.id} ${String(step.position)}`),
        })),
      }));
    });
  }

  log(
    { run_id: runId, types, after, limit }: Input<Operations['get_run_log']>,
    caller: Caller,
  ): Promise<Output<Operations['get_run_log']>> {
    return this.database.read(async (db) => {
      const run = await db.run.findUnique({
        where: { id: runId },
        select: { status: true, thread: { select: { createdBy: true } } },
      });
      if (!run || !maySee(caller, run.thread.createdBy)) throw noSuchRun(runId);
      const rows = await db.event.findMany({
        where: { runId, id: { gt: after }, ...(types && { type: { in: types } }) },
        orderBy: { id: 'asc' },
        take: limit + 1,
      });
      const events = rows
        .slice(0, limit)
        .map(({ id, at, body }): LogEntry => ({ id, at: at.getTime(), ...(JSON.parse(body) as Happening) }));
      return { events, more: rows.length > limit, status: run.status };
    });
  }
}
