import { reportProblem, traced } from '@orchestrator/common';
import { approvalProcedures, OrchestratorError } from '@orchestrator/proto';
import { submitChanges, takeProposals } from '../agent/changes.ts';
import type { RequestApproval, Resume } from '../agent/permits.ts';
import { Superseded, Transcript } from '../agent/transcript.ts';
import { type Asker, callFor, Workspace } from '../agent/workspace.ts';
import { type OnWait, Patience } from '../calls/patience.ts';
import type { Step } from '../generated/client.ts';
import { strategyOf } from '../strategies/index.ts';
import type { Plan } from '../strategies/plan.ts';
import { stepMessage } from '../threads/views.ts';
import { doChore } from './chores.ts';
import type { Stage } from '../runs/stage.ts';
import { Journal } from '../runs/journal.ts';
import { authorOf } from '../runs/lineage.ts';
import { LiveMessage } from './live-message.ts';
import { Meter } from './meter.ts';
import { askModel } from './model-step.ts';
import { callerOf, interruptionsOf, planOf } from '../runs/run.store.ts';

/** A run that keeps taking its replica down with it must not be paid for again and again. */
const mostInterruptions = 8;

/** The work on one open step: a model's turn, a chore, or nothing if its words are given. */
export class StepAttempt {
  readonly live: LiveMessage | undefined;
  private readonly interruption = new AbortController();
  private readonly startedAt = Date.now();
  private readonly meter = new Meter();
  private readonly plan: Plan;
  private readonly stage: Stage;
  private readonly asker: Asker;
  private readonly workspace: Workspace | undefined;

  constructor(
    private readonly step: Step,
    stage: Stage,
  ) {
    const {
      claimed: { run },
      world,
    } = stage;
    const onWait: OnWait = (wait) => this.live?.showWait(wait);
    this.stage = {
      ...stage,
      journal: new Journal(stage.journal),
      untilStored: (write) => stage.untilStored(write, onWait),
    };
    this.plan = planOf(run);
    const { folder } = this.plan;
    // A step without a message tidies up, also after a stop.
    const isStopped = (): boolean => (this.live ? this.interruption.signal.aborted : stage.isAbandoned());
    this.asker = { caller: callerOf(this.plan), patience: new Patience(), isStopped, onWait };
    this.workspace = folder
      ? new Workspace(world.bus, { threadId: run.threadId, root: folder }, this.asker, authorOf(step))
      : undefined;
    if (step.content || step.error || step.phase === 'approval') return;
    const resumed = interruptionsOf(run) > 0 && run.steps.includes(step);
    this.live = new LiveMessage(run.threadId, stepMessage(run, step, resumed ? 'resuming' : 'waiting'), world.publish);
  }

  /** With a failure, the step ends in that. Without, it ends as stopped. */
  readonly hangUp = (failure?: OrchestratorError): void => this.interruption.abort(failure);

  soFar(): Step {
    if (!this.live) return this.step;
    const { content, reasoning = null, activity = null } = this.live.message;
    return {
      ...this.step,
      ...this.meter.reading,
      content,
      reasoning,
      activity: activity && JSON.stringify(activity),
      durationMs: Date.now() - this.startedAt,
    };
  }

  /** Resolves with the step as it has ended, whether well or not. */
  async run(steps: readonly Step[]): Promise<Step> {
    const {
      step,
      interruption: { signal },
    } = this;
    if (!this.live && step.error) return { ...step, status: 'error' };
    const ending = await traced(`step ${step.role ?? step.phase}`, { 'orchestrator.step': step.position }, () =>
      this.work(steps),
    ).then(
      (done): Partial<Step> => ({ status: 'finished', ...done }),
      (cause: unknown): Partial<Step> =>
        cause instanceof Superseded || signal.aborted
          ? { status: 'finished', finishReason: 'stopped' }
          : this.failure(cause),
    );
    this.live?.flush();
    const gaveUp = this.live && ending.finishReason === 'stopped' && signal.reason instanceof OrchestratorError;
    return { ...this.soFar(), ...(gaveUp ? this.failure(signal.reason) : ending) };
  }

  /** Called in the same turn as the commit of its end, so that its last events go with that. */
  handOverEvents(): void {
    this.stage.journal.close();
  }

  private failure(cause: unknown): Partial<Step> {
    const problem = reportProblem(this.stage.world.log, cause);
    return {
      status: 'error',
      error: problem.error,
      nextStep: problem.nextStep,
      lapsed: problem.cause === 'lapse',
      note: null,
    };
  }

  private async work(steps: readonly Step[]): Promise<Partial<Step>> {
    const { step, plan, live, workspace, stage, meter, request, hangUp, startedAt } = this;
    const { claimed, world, journal } = stage;
    const { signal } = this.interruption;
    if (live && signal.aborted) return { finishReason: 'stopped' };
    if (live && interruptionsOf(claimed.run) >= mostInterruptions) {
      const error = `This reply was interrupted ${String(mostInterruptions)} times and has been given up.`;
      throw new OrchestratorError(
        'internal',
        error,
        'The log has the cause. Send the message again once it is mended.',
      );
    }
    const resume = step.resume ? (JSON.parse(step.resume) as Resume) : undefined;
    const setting = { step, workspace, resume, signal, request, journal };
    const chore = step.backend ? undefined : strategyOf(plan).graph?.chore(plan, step, steps);
    if (chore)
      return doChore(chore, {
        ...setting,
        live,
        withdrawWaits: () =>
          callFor(this.asker, world.bus, approvalProcedures.withdraw, { runId: step.runId, what: 'waits' }),
      });
    if (!live) return this.takeAsGiven();
    if (plan.strategy !== 'control') return askModel({ ...setting, ...stage, steps, live, meter, hangUp, startedAt });
    const { text, ...asked } =
      plan.topic === 'engine'
        ? await world.control.order(claimed.run, plan.caller)
        : { text: await world.control.about(plan.topic, plan.caller) };
    live.append('content', text);
    return { finishReason: 'complete', ...asked };
  }

  /** A draft that is adopted as the answer may hold edits, and a run that broke off may have made some. */
  private async takeAsGiven(): Promise<Partial<Step>> {
    const { step, workspace } = this;
    const finishReason = step.finishReason ?? 'complete';
    if (workspace && step.phase === 'approval' && !step.content) {
      const warning = 'The model did not finish, so these changes may be incomplete.';
      const { approvalId = null, request } = await submitChanges(step, workspace, this.request, { warning });
      return {
        finishReason,
        approvalId,
        content: request ? `Waiting for Approve: ${request}` : 'No new change is left to approve.',
      };
    }
    if (!workspace || step.phase !== 'synthesis' || finishReason !== 'complete') return { finishReason };
    const taken = await takeProposals(step.content, workspace, `${step.runId} ${String(step.position)}`);
    if (taken instanceof OrchestratorError)
      return { finishReason, note: `${step.note ?? ''}\nIts changes could not be applied. ${taken.message}` };
    if (taken === 'none') return { finishReason };
    // So that a rejection can go back to its author.
    const transcript = await Transcript.load(this.stage, step);
    if (transcript.exchanges.length === 0)
      await transcript.add({ message: { role: 'assistant', content: step.content } });
    return { finishReason, ...(await submitChanges(step, workspace, this.request)) };
  }

  private readonly request: RequestApproval = (id, wanted, warning) => {
    const { claimed, world } = this.stage;
    const { id: runId, threadId } = claimed.run;
    return callFor(this.asker, world.bus, approvalProcedures.request, {
      id,
      threadId,
      runId,
      localOnly: claimed.thread.localOnly,
      wanted,
      warning,
    });
  };
}
