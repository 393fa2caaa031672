import { reportProblem } from '@orchestrator/common';
import { OrchestratorError } from '@orchestrator/proto';
import { AgentLoop, type Assignment, submitChanges, takeProposals } from '../agent/agent-loop.ts';
import { Superseded, Transcript } from '../agent/transcript.ts';
import { requestApproval, Workspace } from '../agent/workspace.ts';
import type { Step } from '../generated/client.ts';
import { strategyOf } from '../strategies/index.ts';
import type { Plan } from '../strategies/plan.ts';
import { stepMessage } from '../threads/views.ts';
import type { Surroundings } from './execution.ts';
import { LiveMessage } from './live-message.ts';
import { type ClaimedRun, interruptionsOf, planOf } from './run.store.ts';
import { StepSpeaker } from './step-speaker.ts';

/** A run that keeps taking its replica down with it must not be paid for again and again. */
const mostInterruptions = 8;

/** The work on one open step: asking its model, unless its words are given. */
export class StepAttempt {
  readonly live: LiveMessage | undefined;
  private readonly interruption = new AbortController();
  private readonly startedAt = Date.now();
  private readonly plan: Plan;
  private readonly workspace: Workspace | undefined;

  constructor(
    private readonly step: Step,
    private readonly claimed: ClaimedRun,
    private readonly world: Surroundings,
  ) {
    const { run } = claimed;
    this.plan = planOf(run);
    const { folder, caller } = this.plan;
    this.workspace =
      folder && caller ? new Workspace(world.bus, { threadId: run.threadId, root: folder }, caller) : undefined;
    if (step.content || step.error || step.phase === 'approval') return;
    const resumed = interruptionsOf(run) > 0 && run.steps.includes(step);
    this.live = new LiveMessage(run.threadId, stepMessage(run, step, resumed ? 'resuming' : 'waiting'), world.publish);
  }

  hangUp(): void {
    this.interruption.abort();
  }

  soFar(): Step {
    if (!this.live) return this.step;
    const { content, reasoning = null, activity = null } = this.live.message;
    return {
      ...this.step,
      content,
      reasoning,
      activity: activity && JSON.stringify(activity),
      durationMs: Date.now() - this.startedAt,
    };
  }

  /** Resolves with the step as it has ended, whether well or not. */
  async run(steps: readonly Step[]): Promise<Step> {
    if (!this.live && this.step.error) return { ...this.step, status: 'error' };
    const ending = await (this.live ? this.answer(this.live, steps) : this.takeAsGiven()).then(
      (answered): Partial<Step> => ({ status: 'finished', ...answered }),
      (cause: unknown): Partial<Step> => {
        if (cause instanceof Superseded || this.interruption.signal.aborted)
          return { status: 'finished', finishReason: 'stopped' };
        const { error, nextStep } = reportProblem(this.world.log, cause);
        return { status: 'error', error, nextStep, note: null };
      },
    );
    this.live?.flush();
    return { ...this.soFar(), ...ending };
  }

  /** A draft that is adopted as the answer may hold edits, and a run that broke off may have made some. */
  private async takeAsGiven(): Promise<Partial<Step>> {
    const { step, workspace } = this;
    const finishReason = step.finishReason ?? 'complete';
    if (workspace && step.phase === 'approval' && !step.content) {
      const { approvalId = null, request } = await submitChanges(
        step,
        workspace,
        this.request,
        'The model did not finish, so these changes may be incomplete.',
      );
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
    const transcript = await Transcript.load(this.world.store, this.claimed, step);
    if (transcript.exchanges.length === 0)
      await transcript.add({ message: { role: 'assistant', content: step.content } });
    return { finishReason, ...(await submitChanges(step, workspace, this.request)) };
  }

  private async answer(live: LiveMessage, steps: readonly Step[]): Promise<Partial<Step>> {
    const { step, plan, workspace, claimed, world } = this;
    const { signal } = this.interruption;
    if (signal.aborted) return { finishReason: 'stopped' };
    if (interruptionsOf(claimed.run) >= mostInterruptions) {
      const error = `This reply was interrupted ${String(mostInterruptions)} times and has been given up.`;
      throw new OrchestratorError(
        'internal',
        error,
        'The log has the cause. Send the message again once it is mended.',
      );
    }
    if (plan.strategy === 'control') {
      const { text, ...asked } =
        plan.topic === 'engine'
          ? await world.control.order(claimed.run, plan.caller)
          : { text: await world.control.about(plan.topic, plan.caller) };
      live.append('content', text);
      return { finishReason: 'complete', ...asked };
    }

    const resume = step.resume ? (JSON.parse(step.resume) as Assignment['resume']) : undefined;
    const speaker = new StepSpeaker({
      step,
      steps,
      claimed,
      world,
      live,
      signal,
      workspace,
      resume,
      startedAt: this.startedAt,
    });
    if (!workspace || (await speaker.toolUse()) === 'remote')
      return { ...(await speaker.answerAlone(this.request)), ...speaker.findings };
    const drafting = step.phase === 'debate';
    const assignment: Assignment = {
      step,
      resume,
      signal,
      message: claimed.run.message,
      // Late stops listening long before a person could approve a command.
      access: drafting ? 'read' : plan.late ? 'edit' : 'run',
      proposesInText: drafting && plan.strategy === 'late',
      image: strategyOf(plan).speakers?.(plan)[step.seat ?? 0]?.image,
      toolUse: async () => (await speaker.toolUse()) as 'calls' | 'none' | 'own',
      ask: (turn) => speaker.ask(turn),
      request: this.request,
    };
    const loop = new AgentLoop(assignment, workspace, await Transcript.load(world.store, claimed, step), live);
    return { ...(await loop.run()), ...speaker.findings };
  }

  private readonly request: Assignment['request'] = (id, wanted, warning) => {
    const { id: runId, threadId } = this.claimed.run;
    return requestApproval(
      this.world.bus,
      { id, threadId, runId, wanted, warning },
      this.plan.caller ?? { role: 'guest', address: '' },
    );
  };
}
