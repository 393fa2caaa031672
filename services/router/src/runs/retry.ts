import { limits, OrchestratorError } from '@orchestrator/proto';
import type { Step } from '../generated/client.ts';
import type { Plan } from '../strategies/plan.ts';
import { resultOf } from '../strategies/tries.ts';
import { blankStep, roomForTasks } from './progress.ts';
import type { Addition, RunSoFar } from './settlement.ts';

export function wasDiscarded(steps: readonly Step[]): boolean {
  return steps.some((step) => step.phase === 'approval' && resultOf<{ discarded: true }>(step).discarded);
}

/** Why a run cannot be taken up again, if it cannot. */
export function retryRefusal({ status, steps }: RunSoFar, plan: Plan): OrchestratorError | undefined {
  const refuse = (error: string, nextStep: string): OrchestratorError =>
    new OrchestratorError('conflict', error, nextStep);
  if (!plan.kind) return refuse('That run is a reply in a chat.', 'Send the message again.');
  if (status === 'finished') return refuse('Nothing in that run has failed.', 'To do it again, start a new one.');
  if (status !== 'error' && status !== 'cancelled')
    return refuse(`That run is ${status}.`, 'Let it end, or cancel it.');
  if (wasDiscarded(steps))
    return refuse("That run's changes were rejected or undone, so there is nothing to build on.", 'Start a new run.');
  if (roomForTasks(steps) > 0) return undefined;
  return refuse(
    `That run has used its ${String(limits.stepsPerRun)} steps.`,
    'Approve what it has, and start a run for the rest.',
  );
}

/** A step that makes what failed before it count no more. */
export function retried(run: RunSoFar, plan: Plan, task: string | undefined): Addition {
  const refusal = retryRefusal(run, plan);
  if (refusal) throw refusal;
  const marker: Step = {
    ...blankStep(run.id, run.steps.length + 1, Date.now()),
    job: 'retry',
    role: 'retry',
    task: task ?? null,
    content: task ? `Trying ${task} again.` : 'Trying again.',
  };
  return { added: [marker], status: 'queued', plan };
}
