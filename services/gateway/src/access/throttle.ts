import { OrchestratorError } from '@orchestrator/proto';
import { RateLimiterMemory } from 'rate-limiter-flexible';

/** So many of something for each key, in a window of time. */
export class Throttle {
  private readonly limiter: RateLimiterMemory;

  constructor(
    points: number,
    seconds: number,
    private readonly refusal: string,
  ) {
    this.limiter = new RateLimiterMemory({ points, duration: seconds });
  }

  async spend(key: string): Promise<void> {
    await this.limiter.consume(key).catch((state: unknown) => {
      const { msBeforeNext: retryAfterMs } = state as { msBeforeNext: number };
      throw new OrchestratorError(
        'rate_limited',
        this.refusal,
        `Try again in ${String(Math.ceil(retryAfterMs / 1000))} s.`,
        true,
      ).with({ retryAfterMs });
    });
  }

  async refund(key: string): Promise<void> {
    await this.limiter.reward(key);
  }
}
