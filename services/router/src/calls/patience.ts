import { type Message, OrchestratorError, type Problem } from '@orchestrator/proto';
import pRetry from 'p-retry';

const restartMs = 30_000;
const retryMs = 500;

export type Wait = Extract<Message['thinkingPhase'], 'slot' | 'loading' | 'restart' | 'storage'>;
/** Told what is waited for, and `undefined` when that is over. */
export type OnWait = (wait: Wait | undefined) => void;

export interface Waiter {
  isStopped: () => boolean;
  /** Without it, nobody could be told why they wait, so a full disk is an error. */
  onWait?: OnWait | undefined;
}

/**
 * Waits out another service's restart, and a full or locked database, so that a model's work is not paid for twice.
 * A service that stays away is waited for once, and not again at each call.
 */
export class Patience {
  private awaySince: number | undefined;

  /** `call` must be safe to repeat. */
  async with<Result>(call: () => Promise<Result>, { isStopped, onWait }: Waiter): Promise<Result> {
    let wait: Wait | undefined;
    try {
      const result = await pRetry(call, {
        retries: Infinity,
        factor: 1,
        minTimeout: retryMs,
        shouldRetry: ({ error }) => {
          const next = this.waitAfter(error instanceof OrchestratorError ? error.problem.cause : undefined);
          if (!next || isStopped() || (next === 'storage' && !onWait)) return false;
          wait = next;
          onWait?.(wait);
          return true;
        },
      });
      this.awaySince = undefined;
      return result;
    } finally {
      if (wait) onWait?.(undefined);
    }
  }

  private waitAfter(cause: Problem['cause']): Wait | undefined {
    this.awaySince = cause === 'service_away' ? (this.awaySince ?? Date.now()) : undefined;
    if (this.awaySince !== undefined && Date.now() - this.awaySince < restartMs) return 'restart';
    return cause === 'cannot_store' ? 'storage' : undefined;
  }
}
