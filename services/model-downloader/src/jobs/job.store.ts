import { Injectable } from '@nestjs/common';
import { ServiceContext } from '@orchestrator/common';
import { Database } from '@orchestrator/common/database';
import { type ActionOf, type Input, OrchestratorError, type store } from '@orchestrator/proto';
import type { Prisma, PrismaClient } from '../generated/client.ts';
import { totalBytes, type WeightsFile } from '../store/group-models.ts';
import { formatOf, usualFolder } from '../store/paths.ts';
import { type Job, type JobAction, resultOf } from './job.ts';

type Verb = Input<typeof store.control>['verb'];
type Status = Job['status'];
type Changes = Prisma.JobUpdateManyMutationInput;

const leaseMs = 3000;
const endedShown = 50;
const active: Status[] = ['queued', 'running'];
const stopped: Status[] = ['paused', 'error'];
const unfinished: Status[] = [...active, ...stopped];
const requeued = { status: 'queued', error: null, nextStep: null };

const transitions: Record<Verb, { from: Status[]; data: Changes }> = {
  pause: { from: active, data: { status: 'paused' } },
  resume: { from: stopped, data: requeued },
  cancel: { from: unfinished, data: { status: 'cancelled', bytes: 0, error: null, nextStep: null } },
};

/** The record of jobs, which replicas share. */
@Injectable()
export class JobStore {
  constructor(
    private readonly context: ServiceContext,
    private readonly database: Database<PrismaClient>,
  ) {}

  /** `authorise` is not asked for an id that is known: a repeated request changes nothing, and its ticket is spent. */
  add(id: string, action: JobAction, authorise: () => void): Promise<Job> {
    const { layout } = this.context;
    const { modelId, hfRepo, dest } = resultOf(action, layout);
    const target = `${hfRepo ?? modelId} ${dest}`;
    const size = action.kind === 'pull' ? 0 : totalBytes(action.kind === 'fetch_engine' ? action.archives : [action]);
    const elsewhere =
      action.kind === 'download' &&
      action.dest !== usualFolder(layout.modelsDir, action.hfRepo, formatOf(action.files));
    return this.database.write(async (db) => {
      const repeated = await db.job.findUnique({ where: { id } });
      if (repeated) return repeated;
      authorise();
      const same = await db.job.findFirst({ where: { target, status: { in: unfinished } } });
      if (!same)
        return db.job.create({ data: { id, action, target, hfRepo, elsewhere, status: 'queued', totalBytes: size } });
      if (active.includes(same.status as Status)) return same;
      // The repository may have moved on. Files that it still has keep their bytes.
      return db.job.update({ where: { id: same.id }, data: { ...requeued, action, totalBytes: size || undefined } });
    }) as Promise<Job>;
  }

  async find(id: string): Promise<Job | undefined> {
    return (await this.findMany('Job', { where: { id } }))[0];
  }

  async recent(): Promise<Job[]> {
    const orderBy = { startedAt: 'desc' } as const;
    const open = await this.findMany('Job', { where: { status: { in: unfinished } } });
    const ended = await this.findMany('Job', { where: { status: { notIn: unfinished } }, orderBy, take: endedShown });
    // One that ended between the two reads is in both.
    const latest = new Map([...open, ...ended].map((job) => [job.id, job]));
    return [...latest.values()].sort((a, b) => b.startedAt.getTime() - a.startedAt.getTime());
  }

  /** Those to run, and those whose partial files are still to be removed. Oldest first. */
  async owed(): Promise<string[]> {
    const jobs = await this.findMany("Job WHERE staged OR status = 'queued'", {
      where: { OR: [{ status: { in: active } }, { status: { notIn: unfinished }, staged: true }] },
      orderBy: { startedAt: 'asc' },
    });
    return jobs.map(({ id }) => id);
  }

  async placedElsewhere(): Promise<ActionOf<'download'>[]> {
    const where = { elsewhere: true, status: 'done' };
    const jobs = await this.findMany('Job WHERE elsewhere', { where, orderBy: { updatedAt: 'asc' } });
    return jobs.map(({ action }) => action).filter((action) => action.kind === 'download');
  }

  async offered(hfRepo: string): Promise<WeightsFile[]> {
    const jobs = await this.findMany('Job', {
      where: { hfRepo, status: 'done' },
      orderBy: { updatedAt: 'desc' },
      take: 1,
    });
    return (jobs[0]?.offered ?? []) as unknown as WeightsFile[];
  }

  /** Asking for the state that a job is in changes nothing. */
  async control(id: string, verb: Verb): Promise<Job> {
    const { from, data } = transitions[verb];
    await this.database.write((db) => db.job.updateMany({ where: { id, status: { in: from } }, data }));
    const job = await this.find(id);
    if (!job)
      throw new OrchestratorError('not_found', `There is no download ${id}.`, 'List the downloads for their ids.');
    if (job.status !== 'cancelled' || verb === 'cancel') return job;
    throw new OrchestratorError('conflict', 'That download was cancelled.', 'Download the model again.');
  }

  /** Undefined while another replica holds it, even one that has yet to notice a pause. */
  async claim(id: string): Promise<Job | undefined> {
    const free = [{ heldUntil: null }, { heldUntil: { lt: new Date() } }];
    const data = { status: 'running', attempt: { increment: 1 }, staged: true, message: null, bytesPerSecond: null };
    const [job] = await this.database.write((db) =>
      db.job.updateManyAndReturn({ where: { id, status: { in: active }, OR: free }, data: { ...data, ...lease() } }),
    );
    return job as Job | undefined;
  }

  /** Stores a holder's changes and renews its lease. False if the job was paused, cancelled or taken over. */
  async renew({ id, attempt }: Job, changes: Changes): Promise<boolean> {
    const { count } = await this.database.write((db) =>
      db.job.updateMany({ where: { id, attempt, status: 'running' }, data: { ...changes, ...lease() } }),
    );
    return count > 0;
  }

  /** Ends a hold. `outcome` counts only if nothing else has happened to the job, except that what is done is done. */
  release({ id, attempt }: Job, reached: Changes, outcome: Changes): Promise<void> {
    return this.database.write(async (db) => {
      const status = outcome.status === 'done' ? undefined : 'running';
      await db.job.updateMany({ where: { id, attempt }, data: { heldUntil: null } });
      await db.job.updateMany({ where: { id, attempt, status: { not: 'cancelled' } }, data: reached });
      await db.job.updateMany({ where: { id, attempt, status }, data: outcome });
    });
  }

  async markSwept(id: string): Promise<void> {
    await this.database.write((db) => db.job.updateMany({ where: { id }, data: { staged: false } }));
  }

  /** `ifRowsIn` is SQL that covers the query, and spares an idle service the start of Prisma's engine. */
  private async findMany(ifRowsIn: string, query: Prisma.JobFindManyArgs): Promise<Job[]> {
    if (!(await this.database.hasRows(ifRowsIn))) return [];
    return (await this.database.read((db) => db.job.findMany(query))) as Job[];
  }
}

function lease(): { heldUntil: Date } {
  return { heldUntil: new Date(Date.now() + leaseMs) };
}
