import { type Budget, OrchestratorError } from '@orchestrator/proto';
import type { Step } from '../generated/client.ts';
import { retriedAt } from '../strategies/tries.ts';

export function tokensOf({ promptTokens, completionTokens }: Pick<Step, 'promptTokens' | 'completionTokens'>): number {
  return (promptTokens ?? 0) + (completionTokens ?? 0);
}

export function endOf({ createdAt, durationMs }: Pick<Step, 'createdAt' | 'durationMs'>): number {
  return createdAt.getTime() + (durationMs ?? 0);
}

/** How long any step was at work, which leaves out the waits for a person. */
export function workingMs(steps: readonly Pick<Step, 'createdAt' | 'durationMs'>[]): number {
  let total = 0;
  let reached = 0;
  for (const step of steps) {
    const end = endOf(step);
    total += Math.max(end - Math.max(step.createdAt.getTime(), reached), 0);
    reached = Math.max(reached, end);
  }
  return total;
}

/** Which of `kinds` is used up, if any. A retry starts the count again. */
export function overspent(
  budget: Budget | undefined,
  steps: readonly Step[],
  kinds: (keyof Budget)[] = ['seconds', 'turns', 'tokens'],
): OrchestratorError | undefined {
  if (!budget) return undefined;
  const since = retriedAt(steps);
  const counted = steps.filter(({ position }) => position > since);
  const used: Budget = {
    turns: counted.reduce((sum, { turns }) => sum + (turns ?? 0), 0),
    tokens: counted.reduce((sum, step) => sum + tokensOf(step), 0),
    seconds: workingMs(counted) / 1000,
  };
  const kind = kinds.find((one) => used[one] >= budget[one]);
  return (
    kind &&
    new OrchestratorError(
      'rate_limited',
      `The run has used its budget of ${String(budget[kind])} ${kind}.`,
      'A retry gives it as much again.',
    )
  );
}
