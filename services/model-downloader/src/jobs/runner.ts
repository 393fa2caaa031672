import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { reportProblem, ServiceContext, SettingsFeed, WorkQueue } from '@orchestrator/common';
import { installEngine } from '../engines/install-engine.ts';
import { isGguf } from '../store/group-models.ts';
import { pruneEmpty } from '../store/paths.ts';
import { explainDiskError } from '../transfer/disk.ts';
import { newTransfer, type Transfer } from '../transfer/fetch-file.ts';
import { Progress } from '../transfer/progress.ts';
import { fetchUpdate } from '../updates/fetch-update.ts';
import { downloadModel } from './download-model.ts';
import { JobStore } from './job.store.ts';
import { type Job, resultOf, stagingOf } from './job.ts';
import { pullModel } from './pull-model.ts';

const jobsAtOnce = 3;
const renewMs = 1000;

interface Held {
  stop: AbortController;
  ended: Promise<void>;
  progress?: Progress;
}

/** Takes jobs from the work queue and runs them. A pause or cancel on another replica shows at the next renewal. */
@Injectable()
export class Runner implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly held = new Map<string, Held>();
  private closing = false;

  constructor(
    private readonly context: ServiceContext,
    private readonly settings: SettingsFeed<'model-downloader'>,
    private readonly queue: WorkQueue,
    private readonly jobs: JobStore,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    await this.queue.start({ unfinished: () => this.jobs.owed(), work: (id) => this.work(id) });
  }

  async onModuleDestroy(): Promise<void> {
    this.closing = true;
    this.queue.stop();
    await Promise.all([...this.held.keys()].map((id) => this.interrupt(id)));
  }

  /** Starts it here if there is room. The queue gets it too, for another replica and for when this one dies. */
  begin(id: string): void {
    void this.hold(id);
    this.queue.add(id);
  }

  /** Acts on a pause or cancel that is stored. */
  async halt(id: string): Promise<void> {
    await this.interrupt(id);
    await this.settle(id);
  }

  /** Fresher than its row, if it runs here. */
  current(job: Job): Job {
    return job.status === 'running' ? { ...job, ...this.held.get(job.id)?.progress?.standing() } : job;
  }

  private async interrupt(id: string): Promise<void> {
    const held = this.held.get(id);
    held?.stop.abort();
    await held?.ended;
  }

  private async work(id: string): Promise<'done' | 'later'> {
    await this.hold(id);
    return !this.closing && (await this.settle(id)) ? 'done' : 'later';
  }

  /** Removes any partial files of a job that has ended. False if there is more to do for it. */
  private async settle(id: string): Promise<boolean> {
    const job = await this.jobs.find(id);
    if (job?.status === 'queued' || job?.status === 'running') return false;
    if (!job?.staged || job.status === 'paused' || job.status === 'error') return true;
    if (job.heldUntil && job.heldUntil > new Date()) return false;
    await this.removeStaging(job);
    await this.jobs.markSwept(id);
    return true;
  }

  private async removeStaging(job: Job): Promise<void> {
    const { layout, log } = this.context;
    const staging = stagingOf(job, layout);
    await rm(staging, { recursive: true, force: true }).catch((error: unknown) =>
      log.warn({ err: error, staging }, 'partial files not removed'),
    );
    await pruneEmpty(layout.modelsDir, dirname(staging));
  }

  private async hold(id: string): Promise<void> {
    if (this.held.has(id) || this.held.size >= jobsAtOnce || this.closing) return this.held.get(id)?.ended;
    const held: Held = { stop: new AbortController(), ended: Promise.resolve() };
    this.held.set(id, held);
    held.ended = this.run(id, held)
      .catch((error: unknown) =>
        this.context.log.error({ err: error, job: id }, 'job not stored; it will be tried again'),
      )
      .finally(() => this.held.delete(id));
    return held.ended;
  }

  private async run(id: string, held: Held): Promise<void> {
    const job = await this.jobs.claim(id);
    if (!job) return;
    const { layout, log } = this.context;
    const { stop } = held;
    const progress = (held.progress = new Progress(job.totalBytes, job.bytes));
    const renewal = setInterval(() => {
      this.jobs.renew(job, progress.standing()).then(
        (stillOurs) => stillOurs || stop.abort(),
        (error: unknown) => log.warn({ err: error, job: id }, 'progress not stored'),
      );
    }, renewMs);
    const outcome = await this.carryOut(job, newTransfer(stop.signal, progress)).then(
      () => ({ status: 'done', bytes: progress.totalBytes }),
      (failure: unknown) => {
        if (stop.signal.aborted) return { status: 'queued' };
        const { error, nextStep } = reportProblem(log, explainDiskError(failure, resultOf(job.action, layout).dest));
        return { status: 'error', error, nextStep };
      },
    );
    if (outcome.status === 'done') await this.removeStaging(job);
    clearInterval(renewal);
    await this.jobs.release(job, progress.standing(), outcome);
  }

  private async carryOut(job: Job, transfer: Transfer): Promise<void> {
    const { action } = job;
    const { layout } = this.context;
    const staging = stagingOf(job, layout);
    if (action.kind === 'pull') return pullModel(action, transfer);
    if (action.kind === 'fetch_engine') return installEngine(action, staging, resultOf(action, layout).dest, transfer);
    if (action.kind === 'fetch_update') return fetchUpdate(action, staging, resultOf(action, layout).dest, transfer);
    const listed = await downloadModel(action, await this.settings.current(), staging, transfer);
    const offered = listed.filter(({ path }) => isGguf(path)).map(({ path, bytes }) => ({ path, bytes }));
    if (offered.length > 0) await this.jobs.renew(job, { offered });
  }
}
