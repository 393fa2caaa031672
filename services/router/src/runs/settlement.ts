import { limits, OrchestratorError, type Settlement } from '@orchestrator/proto';
import type { Run, Step } from '../generated/client.ts';
import { strategyOf } from '../strategies/index.ts';
import type { NextStep, Plan } from '../strategies/plan.ts';
import { isPaused, reportedAt, resultOf } from '../strategies/tries.ts';
import { lineageOf, spoken } from './lineage.ts';
import { blankStep, hasEnded, roomForTasks, unofferedChanges } from './progress.ts';

/** What is added to a run from outside. With the status `queued`, it goes on. */
export interface Addition {
  added: Step[];
  status: Run['status'];
  stopRequested?: true;
  plan?: Plan;
}

type Standing = Pick<Run, 'id' | 'status'> & { steps: Step[] };

/** What a decision adds to its run: a line that says what came of it, and perhaps another turn for a model. */
export function settled(run: Standing, plan: Plan, settlement: Settlement): Addition | undefined {
  const { approvalId, event, outcome, reply, permit, replacedBy, discarded } = settlement;
  const mark = `${approvalId} ${event}`;
  if (run.steps.some(({ request }) => request === mark)) return undefined;
  const { graph } = strategyOf(plan);
  const source = run.steps.find((step) => step.approvalId === approvalId);
  if (!hasEnded(run.status) && !(graph && source)) throw notYet();
  const line: Step = {
    ...blankStep(run.id, run.steps.length + 1, Date.now()),
    phase: 'approval',
    status: 'finished',
    finishReason: 'complete',
    content: outcome,
    approvalId: replacedBy ?? approvalId,
    request: mark,
    result: discarded ? JSON.stringify({ discarded }) : null,
  };
  const askedItself = source && source.phase !== 'report' && source.phase !== 'approval';
  // Out of steps, the run reports this task as not done, whatever was decided.
  if (graph && askedItself && roomForTasks(run.steps) <= 0) return undefined;
  // A report has ended that wait, and a retry asks anew.
  if (askedItself && source.position < reportedAt(run.steps)) return { added: [line], status: run.status };
  const asker = !graph
    ? run.steps.findLast(({ backend }) => backend !== null)
    : askedItself
      ? source
      : graph.revise(plan, spoken(run.steps), reply ?? '');
  if (!asker || !(reply ?? permit)) {
    if (run.status !== 'waiting' || (graph && !(source && isPaused(source))))
      return { added: [line], status: run.status };
    // The wait was called off. An open line has a graph write its report.
    const added = graph
      ? [{ ...line, status: 'open' as const }]
      : [line, ...unofferedChanges([...run.steps, line], Date.now())];
    return { added, status: added.at(-1)?.status === 'open' ? 'queued' : 'cancelled', stopRequested: true };
  }
  const blank = blankStep(run.id, line.position + 1, Date.now());
  if (!isStored(asker)) return { added: [line, { ...blank, ...asker }], status: 'queued' };
  const { phase, seat, round, task, job, role, backend, model, nickname, agentId, note } = asker;
  const next: Step = {
    ...blank,
    ...{ phase, seat, round, task, job, role, backend, model, nickname, agentId },
    note: phase === 'synthesis' ? note : null,
    lineage: lineageOf(asker),
    resume: JSON.stringify({ reply, permit }),
  };
  return { added: [line, next], status: 'queued' };
}

function isStored(step: Step | NextStep): step is Step {
  return 'position' in step;
}

export function notYet(): OrchestratorError {
  return new OrchestratorError('unavailable', 'The run has not yet come to its wait.', 'Try again.');
}

export function wasDiscarded(steps: readonly Step[]): boolean {
  return steps.some((step) => step.phase === 'approval' && resultOf<{ discarded: true }>(step).discarded);
}

/** Why a run cannot be taken up again, if it cannot. */
export function retryRefusal({ status, steps }: Standing, plan: Plan): OrchestratorError | undefined {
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
export function retried(run: Standing, plan: Plan, task: string | undefined): Addition {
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
