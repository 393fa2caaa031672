import type { RunTask } from '@orchestrator/proto';
import type { Step } from '../generated/client.ts';
import type { NextStep } from './plan.ts';

/** A task of a graph as it stands, with the step that it could take now. */
export interface Standing extends RunTask {
  next?: NextStep | undefined;
}

export interface Report {
  halt?: string;
}

export function hasFailed({ status }: RunTask): boolean {
  return status === 'failed' || status === 'skipped';
}

/** Once no more work may begin, what has not begun is over too. */
export function underHalt(standing: Standing, halt: string | undefined): Standing {
  const over = halt && (standing.status === 'pending' || standing.status === 'waiting');
  return over ? { ...standing, next: undefined, status: 'skipped', reason: halt } : standing;
}

function failuresAmong(tasks: readonly RunTask[]): string | undefined {
  const [first, ...others] = tasks.filter(hasFailed).toSorted((a, b) => a.status.localeCompare(b.status));
  if (!first) return undefined;
  const more = others.length > 0 ? ` (${String(others.length)} more did not finish.)` : '';
  return `${first.id} ${first.status === 'failed' ? 'failed' : 'was not done'}: ${first.reason ?? ''}${more}`;
}

/** The closing step, once every task is over, unless it has been taken already. It has a note if the run has failed. */
export function reportOn(
  tasks: readonly RunTask[],
  steps: readonly Step[],
  halt: string | undefined,
  write: () => string,
): NextStep[] {
  const over = tasks.every((task) => task.status === 'finished' || hasFailed(task));
  if (!over || steps.at(-1)?.phase === 'report' || steps.some(({ status }) => status === 'open')) return [];

  return [
    {
      phase: 'report',
      role: 'report',
      content: write(),
      note: failuresAmong(tasks) ?? null,
      result: JSON.stringify({ halt }),
    },
  ];
}

export function incompleteWarning(tasks: readonly RunTask[]): string | undefined {
  const failed = tasks.filter(hasFailed).map(({ id }) => id);
  return failed.length > 0
    ? `These changes may be incomplete. Not finished: ${failed.slice(0, 20).join(', ')}.`
    : undefined;
}
