import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { OrchestratorError } from '@orchestrator/proto';
import pRetry from 'p-retry';

const longestWaitMs = 5 * 60_000;

/** The first failure stops the others, and is thrown only once all have ended, so that none writes afterwards. */
export async function allOrNone<Item>(
  items: Item[],
  outer: AbortSignal,
  work: (item: Item, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const failed = new AbortController();
  const signal = AbortSignal.any([outer, failed.signal]);
  setMaxListeners(0, signal);
  await Promise.all(items.map((item) => work(item, signal).catch((error: unknown) => failed.abort(error))));
  signal.throwIfAborted();
}

/** Rides out about a minute of failures that may pass. An attempt that moved `position` on is not counted. */
export function withRetries<T>(signal: AbortSignal, work: () => Promise<T>, position = (): number => 0): Promise<T> {
  let before = 0;
  const attempt = (): Promise<T> => {
    before = position();
    return work();
  };
  return pRetry(attempt, {
    signal,
    retries: 10,
    minTimeout: 200,
    maxTimeout: 10_000,
    shouldConsumeRetry: () => position() <= before,
    shouldRetry: async ({ error }) => {
      if (!(error instanceof OrchestratorError && error.problem.retryable)) return false;
      await sleep(Math.min(error.problem.retryAfterMs ?? 0, longestWaitMs), undefined, { signal });
      return true;
    },
  });
}
