import { OrchestratorError } from '@orchestrator/proto';
import pRetry from 'p-retry';

const restartMs = 30_000;
const retryMs = 500;

/** Waits out another service's restart. One that stays away is waited for once, and not again at each call. */
export class Patience {
  private awaySince: number | undefined;

  /** `call` must be safe to repeat. */
  async with<Result>(call: () => Promise<Result>, isStopped: () => boolean): Promise<Result> {
    const result = await pRetry(call, {
      retries: Infinity,
      factor: 1,
      minTimeout: retryMs,
      shouldRetry: ({ error }) => {
        const isAway = error instanceof OrchestratorError && error.problem.cause === 'service_away';
        this.awaySince = isAway ? (this.awaySince ?? Date.now()) : undefined;
        return this.awaySince !== undefined && Date.now() - this.awaySince < restartMs && !isStopped();
      },
    });
    this.awaySince = undefined;
    return result;
  }
}
