import { type Logger, reportProblem } from '@orchestrator/common';
import { type Message, OrchestratorError, type StreamEvent } from '@orchestrator/proto';
import { askModel } from '../backends/ask-model.ts';
import type { Backend } from '../backends/backend.ts';
import type { Backends } from '../backends/backends.ts';
import { backendFailure } from '../backends/failures.ts';
import type { Step, Thread } from '../generated/client.ts';

import { eventsOnEnd, stepMessage } from '../threads/views.ts';
import { conversation } from './conversation.ts';
import { askWithWhatFits } from './fit-history.ts';
import { LiveMessage } from './live-message.ts';
import { hasEnded, progressAfter } from './progress.ts';
import type { ClaimedRun, RunStore } from './run.store.ts';
import type { Plan } from './strategies.ts';

/** A run that keeps taking its replica down with it must not be paid for again and again. */
const mostAttempts = 8;

export interface Surroundings {
  store: RunStore;
  backends: Backends;
  log: Logger;
  publish: (event: StreamEvent) => void;
}

/** One replica's attempt at one run: works through its open steps, and commits each before the next begins. */
export class Execution {
  private readonly live = new Map<number, LiveMessage>();
  private readonly interruption = new AbortController();
  private abandoned = false;
  private steps: Step[];
  private threadAtEnd: Thread | undefined;

  constructor(
    private readonly claimed: ClaimedRun,
    private readonly world: Surroundings,
  ) {
    this.steps = claimed.run.steps;
    if (claimed.run.stopRequested) this.stop();
  }

  /** Resolves with the thread once the run has ended, or with undefined if it was abandoned. */
  async finish(): Promise<Thread | undefined> {
    try {
      await this.perform(this.steps.filter(({ status }) => status === 'open'));
    } catch (error) {
      this.abandon();
      throw error;
    }
    return this.threadAtEnd;
  }

  openMessages(): Message[] {
    return [...this.live.values()].map(({ message }) => message);
  }

  /** Ends the run, keeping the text so far. */
  stop(): void {
    this.interruption.abort();
  }

  /** Lets go without writing, for another attempt to take over. */
  abandon(): void {
    this.abandoned = true;
    this.interruption.abort();
  }

  private async perform(steps: Step[]): Promise<void> {
    await Promise.all(steps.map(async (step) => this.perform(await this.commit(await this.answer(step)))));
  }

  private async answer(step: Step): Promise<Step> {
    const { run, history } = this.claimed;
    if (step.backend === null) return { ...step, status: 'finished', finishReason: 'complete' };
    const waiting = stepMessage(run, step, run.attempt > 1 ? 'resuming' : 'waiting');
    const live = new LiveMessage(run.threadId, waiting, this.world.publish);
    this.live.set(step.position, live);
    const { signal } = this.interruption;
    const startedAt = Date.now();
    let ending: Partial<Step> = { status: 'finished', finishReason: 'stopped' };
    try {
      if (!signal.aborted) {
        const backend = await this.backendFor(step);
        const {
          finishReason,
          promptTokens = null,
          completionTokens = null,
          omittedTurns,
        } = await askWithWhatFits(
          conversation(history, run),
          (messages) => askModel(backend, { model: step.model ?? '', messages, signal }, live),
          () => live.message === waiting,
        );
        ending = {
          status: 'finished',
          finishReason,
          promptTokens,
          completionTokens,
          omittedTurns: omittedTurns || null,
        };
      }
    } catch (cause) {
      const { error, nextStep } = reportProblem(this.world.log, cause);
      ending = { status: 'error', error, nextStep };
    }
    live.flush();
    const { content, reasoning = null } = live.message;
    return { ...step, content, reasoning, durationMs: Date.now() - startedAt, ...ending };
  }

  /** Checked at the call, because the config may have changed since the run was accepted. */
  private async backendFor(step: Step): Promise<Backend> {
    if (this.claimed.run.attempt > mostAttempts) {
      const error = `This reply was interrupted ${String(mostAttempts)} times and has been given up.`;
      throw new OrchestratorError(
        'internal',
        error,
        'The log has the cause. Send the message again once it is mended.',
      );
    }
    const backend = (await this.world.backends.all()).find(({ settings }) => settings.id === step.backend);
    if (!backend) throw backendFailure(`${String(step.backend)} is no longer in the config.`, 'Pick another backend.');
    if (this.claimed.localOnly && !(await backend.keepsPrivate(step.model ?? ''))) {
      throw backendFailure(
        `${backend.settings.id} is not known to be local, and this chat holds device output.`,
        'Pick a local backend.',
      );
    }
    return backend;
  }

  /** Returns the steps that the strategy opened next. */
  private async commit(ended: Step): Promise<Step[]> {
    if (this.abandoned) return [];
    const { run } = this.claimed;
    const { store, publish, log } = this.world;
    const steps = this.steps.map((step) => (step.position === ended.position ? ended : step));
    const progress = progressAfter(run.id, run.plan as unknown as Plan, steps, this.interruption.signal.aborted);
    this.steps = [...steps, ...progress.opened];
    const thread = await store.commit(run, ended, progress);
    if (!thread) {
      this.abandon();
      return [];
    }
    this.live.delete(ended.position);
    for (const event of eventsOnEnd(thread, { ...run, status: progress.status }, [ended])) publish(event);
    if (hasEnded(progress.status)) this.threadAtEnd = thread;
    // Not its error, which may quote the prompt.
    const { backend, status, finishReason, durationMs } = ended;
    log.info({ runId: run.id, backend, status, finishReason, durationMs }, 'step ended');
    return progress.opened;
  }
}
