import { type Problem, toProblem } from '@orchestrator/proto';
import { getAbortSignal, untrack } from 'svelte';

/** An answer that is asked for at intervals while its component is in view. It needs no event stream, so no router. */
export class Polled<Value> {
  /** Absent after a failure, since an old answer would pass for a current one. */
  value = $state.raw<Value>();
  failure = $state.raw<Problem>();
  private asked = 0;
  private shown = 0;

  constructor(
    private readonly ask: () => Promise<Value>,
    private readonly everyMs: number,
  ) {
    $effect(() => {
      const signal = getAbortSignal();
      untrack(() => void this.follow(signal));
    });
  }

  async refresh(): Promise<void> {
    const turn = ++this.asked;
    const answer = await this.ask().then(
      (value) => ({ value, failure: undefined }),
      (error: unknown) => ({ value: undefined, failure: toProblem(error) }),
    );
    if (turn > this.shown) Object.assign(this, answer, { shown: turn });
  }

  private async follow(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      if (document.visibilityState === 'visible') await this.refresh();
      await new Promise((resolve) => setTimeout(resolve, this.everyMs));
    }
  }
}
