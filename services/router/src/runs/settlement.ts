import { OrchestratorError, type Settlement } from '@orchestrator/proto';
import type { Run, Step } from '../generated/client.ts';
import { strategyOf } from '../strategies/index.ts';
import type { Plan } from '../strategies/plan.ts';
import { isPaused, reportedAt } from '../strategies/tries.ts';
import { lineageOf, spoken } from './lineage.ts';
import { blankStep, hasEnded, roomForTasks, unofferedChanges } from './progress.ts';

/** What is added to a run from outside. With the status `queued`, it goes on. */
export interface Addition {
  added: Step[];
  status: Run['status'];
  stopRequested?: true;
  plan?: Plan;
}

export type RunSoFar = Pick<Run, 'id' | 'status'> & { steps: Step[] };

/** What a decision adds to its run: a line that says what came of it, and perhaps another turn for a model. */
export function settled(run: RunSoFar, plan: Plan, settlement: Settlement): Addition | undefined {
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
  const blank = blankStep(run.id, line.position + 1, Date.now());
  if (graph && !askedItself && reply)
    return { added: [line, { ...blank, ...graph.revise(plan, spoken(run.steps), reply) }], status: 'queued' };
  const asker = graph ? askedItself && source : run.steps.findLast(({ backend }) => backend !== null);
  if (!asker || !(reply ?? permit)) {
    if (run.status !== 'waiting' || (graph && !(source && isPaused(source))))
      return { added: [line], status: run.status };
    // The wait was called off. An open line has a graph write its report.
    const added = graph
      ? [{ ...line, status: 'open' as const }]
      : [line, ...unofferedChanges([...run.steps, line], Date.now())];
    return { added, status: added.at(-1)?.status === 'open' ? 'queued' : 'cancelled', stopRequested: true };
  }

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

export function notYet(): OrchestratorError {
  return new OrchestratorError('unavailable', 'The run has not yet come to its wait.', 'Try again.');
}
