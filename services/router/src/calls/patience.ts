import { OrchestratorError } from '@orchestrator/proto';
import pRetry from 'p-retry';

const restartMs = 30_000;
const retryMs = 500;

function isAway(error: unknown): boolean {
  return error instanceof OrchestratorError && error.problem.cause === 'service_away';
}

/** Waits out another service's restart. One that stays away is waited for once, and not again at each call. */
export class Patience {
  private awaySince: number | undefined;

  constructor(private readonly isStopped: () => boolean) {}

  /** `call` must be safe to repeat. */
  async with<Result>(call: () => Promise<Result>): Promise<Result> {
    const result = await pRetry(call, {
      retries: Infinity,
      factor: 1,
      minTimeout: retryMs,
      shouldRetry: ({ error }) =>
        isAway(error) && !this.isStopped() && Date.now() - (this.awaySince ??= Date.now()) < restartMs,
    });
    this.awaySince = undefined;
    return result;
  }
}
