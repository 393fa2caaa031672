import type { Message, OrchestratorError, Settlement } from '@orchestrator/proto';
import type { Step, Thread } from '../generated/client.ts';
import { holdsDeviceOutput } from '../late/device-output.ts';
import { strategyOf } from '../strategies/index.ts';
import type { Plan } from '../strategies/plan.ts';
import { eventsOnEnd } from '../threads/views.ts';
import { overspent } from './budget.ts';
import { happeningsOf, Journal } from './journal.ts';
import { spoken } from './lineage.ts';
import { type OnWait, Patience } from '../calls/patience.ts';
import { hasEnded, isOpenStep, type Progress, progressAfter, withChanges } from './progress.ts';
import { type ClaimedRun, interruptionsOf, planOf } from './run.store.ts';
import { settled } from './settlement.ts';
import type { Stage, Surroundings } from './stage.ts';
import { StepAttempt } from '../steps/step-attempt.ts';

/** How often a strategy that goes by the clock is asked. */
const tickMs = 100;
const budgetCheckMs = 500;

/** One replica's attempt at one run: works through its open steps, and commits each before the next begins. */
export class Execution {
  private readonly attempts = new Map<number, StepAttempt>();
  private readonly outcome = Promise.withResolvers<Thread | undefined>();
  private readonly plan: Plan;
  private readonly stage: Stage;
  private stopping: boolean;
  private abandoned = false;
  private steps: Step[];
  private lastEndAt = Date.now();
  private lastCommit: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly claimed: ClaimedRun,
    private readonly world: Surroundings,
  ) {
    this.plan = planOf(claimed.run);
    const isAbandoned = (): boolean => this.abandoned;
    this.stage = {
      claimed,
      world,
      journal: new Journal(),
      spent: (): OrchestratorError | undefined => overspent(this.plan.budget, this.soFar()),
      isAbandoned,
      untilStored: (write, onWait) => new Patience().with(write, { isStopped: isAbandoned, onWait }),
    };
    if (interruptionsOf(claimed.run) > 0) this.stage.journal.add({ type: 'run', status: 'resumed' });
    this.steps = claimed.run.steps;
    this.stopping = claimed.run.stopRequested;
  }

  /** Resolves with the thread once the run has ended, or with undefined if it was abandoned. */
  async finish(): Promise<Thread | undefined> {
    const timed = strategyOf(this.plan).reasonToSkip !== undefined;
    const ticker = timed
      ? setInterval(() => this.watch(this.advance([])), tickMs)
      : this.plan.budget && setInterval(() => this.keepToTime(), budgetCheckMs);
    try {
      this.begin(this.steps);
      return await this.outcome.promise;
    } finally {
      clearInterval(ticker);
      await this.lastCommit.catch(() => undefined);
    }
  }

  openMessages(): Message[] {
    return [...this.attempts.values()].flatMap(({ live }) => live?.message ?? []);
  }

  /** Ends the run, keeping the text so far. */
  stop(): void {
    this.stopping = true;
    for (const attempt of this.attempts.values()) attempt.hangUp();
  }

  /** Lets go without writing, for another attempt to take over. */
  abandon(): void {
    this.abandoned = true;
    this.stop();
    this.outcome.resolve(undefined);
  }

  /** Takes a decision in while other steps are at work. False if the run has just come to its end or its wait. */
  async settle(settlement: Settlement): Promise<boolean> {
    if (this.abandoned || !this.steps.some(isOpenStep)) return false;
    const addition = settled({ ...this.claimed.run, status: 'running', steps: this.steps }, this.plan, settlement);
    if (!addition) return true;
    this.claimed.thread.localOnly ||= holdsDeviceOutput(settlement.outcome);
    const work = this.commit([], { skipped: [], opened: addition.added, status: 'running' });
    this.watch(work);
    await work;
    return !this.abandoned;
  }

  private keepToTime(): void {
    const overtime = overspent(this.plan.budget, this.soFar(), ['seconds']);
    if (overtime) for (const attempt of this.attempts.values()) attempt.hangUp(overtime);
  }

  /** The open steps hold their text and usage so far. */
  private soFar(finished: Step[] = []): Step[] {
    return withChanges(this.steps, finished).map((step) =>
      isOpenStep(step) ? (this.attempts.get(step.position)?.soFar() ?? step) : step,
    );
  }

  private begin(steps: Step[]): void {
    for (const step of steps.filter((opened) => this.isStillOpen(opened))) {
      const attempt = new StepAttempt(step, this.stage);
      this.attempts.set(step.position, attempt);
      if (this.stopping) attempt.hangUp();
      this.watch(
        attempt.run(spoken(this.steps)).then((ended) => {
          attempt.handOverEvents();
          // One that was skipped meanwhile has been stored already.
          return this.isStillOpen(ended) ? this.advance([ended]) : undefined;
        }),
      );
    }
  }

  private isStillOpen({ position }: Step): boolean {
    return this.steps[position - 1]?.status === 'open';
  }

  private watch(work: Promise<void>): void {
    work.catch((error: unknown) => {
      this.outcome.reject(error);
      this.abandon();
    });
  }

  /** Asks the strategy what follows, stores that together with what has ended, and begins it. */
  private async advance(finished: Step[]): Promise<void> {
    if (this.abandoned || !this.steps.some(isOpenStep)) return;
    const { run } = this.claimed;
    const now = Date.now();
    if (finished.length > 0) this.lastEndAt = now;
    const attempts = [...this.attempts.values()];
    const quietMs =
      now - Math.max(this.lastEndAt, ...attempts.map(({ live }) => (live?.isWorking ? now : (live?.changedAt ?? 0))));
    const soFar = this.soFar(finished);
    const situation = {
      question: run.message,
      now,
      acceptedAt: (this.steps.findLast(({ resume }) => resume) ?? run).createdAt.getTime(),
      quietMs,
      halt: overspent(this.plan.budget, soFar)?.message,
    };
    const progress = progressAfter(run.id, this.plan, soFar, situation, this.stopping);
    const ended = [...finished, ...progress.skipped];
    if (ended.length === 0) return;
    this.lastEndAt = now;
    await this.commit(ended, progress);
  }

  private async commit(ended: Step[], progress: Progress): Promise<void> {
    const { opened, status } = progress;
    const { journal } = this.stage;
    const earlier = withChanges(this.steps, ended);
    this.steps = [...earlier, ...opened];
    journal.add(...happeningsOf(earlier, ended, opened, hasEnded(status) ? status : undefined));
    const entries = journal.drain();
    for (const { position } of progress.skipped) this.attempts.get(position)?.hangUp();

    const committed = this.lastCommit.then(() =>
      this.stage.untilStored(
        () => this.world.store.commit(this.claimed.run, ended, progress, entries),
        this.showStoring,
      ),
    );
    this.lastCommit = committed;
    const thread = await committed;
    if (!thread) {
      this.abandon();
      return;
    }
    this.report(thread, [...ended, ...opened.filter((step) => !isOpenStep(step))], status);
    if (hasEnded(progress.status)) this.outcome.resolve(thread);
    else this.begin(progress.opened);
  }

  /** Also on the steps whose commits are in line behind this one. */
  private readonly showStoring: OnWait = (wait) => {
    const ended = [...this.attempts].filter(([position]) => this.steps[position - 1]?.status !== 'open');
    if (wait) for (const [, { live }] of ended) live?.showWait(wait);
  };

  private report(thread: Thread, ended: Step[], runStatus: ClaimedRun['run']['status']): void {
    const { run } = this.claimed;
    for (const event of eventsOnEnd(thread, { ...run, status: runStatus }, ended)) this.world.publish(event);
    for (const { position, backend, status, finishReason, durationMs } of ended) {
      this.attempts.delete(position);
      // Not its error, which may quote the prompt.
      this.world.log.info({ runId: run.id, backend, status, finishReason, durationMs }, 'step ended');
    }
  }
}
