import type { Happening, RunStatus, RunStep } from '@orchestrator/proto';
import type { Step } from '../generated/client.ts';
import { failureOf, hasSucceeded, isPaused } from '../strategies/tries.ts';
import { tokensOf } from './budget.ts';

export interface Entry {
  at: Date;
  happening: Happening;
}

/** A run's events on their way to the database. They go with its next write, so the log never runs ahead of the record. */
export class Journal {
  private readonly unwritten: Entry[] = [];

  /** A step has a journal of its own within its run's, or another step's write would log what it has not yet stored. */
  constructor(private readonly outer?: Journal) {}

  add(...happenings: Happening[]): void {
    this.unwritten.push(...dated(happenings));
  }

  drain(): Entry[] {
    return [...(this.outer?.drain() ?? []), ...this.unwritten.splice(0)];
  }

  /** Leaves the rest to the run's next write. */
  close(): void {
    this.outer?.unwritten.push(...this.unwritten.splice(0));
  }
}

export function dated(happenings: Happening[]): Entry[] {
  return happenings.map((happening) => ({ at: new Date(), happening }));
}

export function placeOf({ position, task }: Step): { position: number; task: string | undefined } {
  return { position, task: task ?? undefined };
}

export function toolHappening(
  step: Step,
  call: { tool: string; subject: string },
  startedAt: number,
  status: 'done' | 'failed' | 'refused',
  reason = 'The user did not allow it.',
): Happening {
  const where = { ...placeOf(step), ...call };
  return status === 'refused'
    ? { type: 'refusal', ...where, reason }
    : { type: 'tool', ...where, status, durationMs: Date.now() - startedAt };
}

export function stepView(step: Step): RunStep {
  const open = step.status === 'open';
  const broken = step.status === 'error' || step.finishReason === 'filtered' ? 'failed' : 'stopped';
  return {
    ...placeOf(step),
    role: step.role ?? (step.backend ? 'model' : 'orchestrator'),
    backend: step.backend ?? undefined,
    model: step.model ?? undefined,
    status: open ? 'running' : isPaused(step) ? 'waiting' : hasSucceeded(step) ? 'finished' : broken,
    outcome: (step.error ? failureOf(step) : step.note) ?? undefined,
    tokens: tokensOf(step),
    startedAt: step.createdAt.getTime(),
    durationMs: open ? undefined : (step.durationMs ?? undefined),
  };
}

/** What is logged when these steps have ended and those are added. `earlier` are all before the added ones. */
export function happeningsOf(
  earlier: readonly Step[],
  ended: Step[],
  added: Step[],
  status?: RunStatus | 'resumed',
): Happening[] {
  const begun = added.flatMap((step): Happening[] => {
    if (step.status !== 'open') return endOf(step);
    if (step.phase === 'approval' || step.content || step.lineage) return [];
    const before = earlier.findLast(
      ({ task, job, phase }) => task === step.task && job === step.job && phase === step.phase,
    );
    const takesOver =
      step.backend && before?.backend && before.error && before.backend !== step.backend && step.phase !== 'debate';
    const fallback = { from: before?.backend ?? '', to: step.backend ?? '', reason: before?.error ?? '' };
    return [...(takesOver ? [{ type: 'fallback' as const, ...placeOf(step), ...fallback }] : []), stepHappening(step)];
  });
  return [...ended.flatMap(endOf), ...begun, ...(status ? [{ type: 'run' as const, status }] : [])];
}

function endOf(step: Step): Happening[] {
  const { phase, position, approvalId, request, content: text } = step;
  // The line about its approval says that it waits.
  if (phase !== 'approval') return isPaused(step) ? [] : [stepHappening(step)];
  return approvalId
    ? [{ type: 'approval', position, approvalId, status: request?.split(' ')[1] ?? 'requested', text }]
    : [];
}

function stepHappening(step: Step): Happening {
  const { position, task, role, backend, model, status, outcome, tokens, durationMs } = stepView(step);
  return { type: 'step', position, task, role, backend, model, status, outcome, tokens, durationMs };
}
