import { Controller } from '@nestjs/common';
import { Handles, ServiceContext, TicketGate } from '@orchestrator/common';
import { type Download, type Input, store } from '@orchestrator/proto';
import { JobStore } from './job.store.ts';
import { type Job, viewOf } from './job.ts';
import { Runner } from './runner.ts';

@Controller()
export class JobsController {
  constructor(
    readonly context: ServiceContext,
    private readonly gate: TicketGate,
    private readonly jobs: JobStore,
    private readonly runner: Runner,
  ) {}

  @Handles(store.enqueue)
  async enqueue({ id, ticket, action }: Input<typeof store.enqueue>): Promise<Download> {
    const job = await this.jobs.add(id, action, () => this.gate.redeem(ticket, action));
    if (job.status === 'queued') this.runner.begin(job.id);
    return this.view(job);
  }

  @Handles(store.downloads)
  async downloads(): Promise<Download[]> {
    return (await this.jobs.recent()).map((job) => this.view(job));
  }

  @Handles(store.control)
  async control({ id, verb }: Input<typeof store.control>): Promise<Download> {
    const job = await this.jobs.control(id, verb);
    if (job.status === 'queued') this.runner.begin(id);
    if (job.status === 'paused' || job.status === 'cancelled') await this.runner.halt(id);
    return this.view((await this.jobs.find(id)) ?? job);
  }

  private view(job: Job): Download {
    return viewOf(this.runner.current(job), this.context.layout);
  }
}
