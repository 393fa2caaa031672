import { type Problem, toProblem } from '@orchestrator/proto';
import { untrack } from 'svelte';
import { chat } from './chat.svelte.ts';

const paceMs = 200;

/** An answer that is asked for again whenever something may have changed: one request at a time, however busy the stack. */
export class Current<Value> {
  value = $state.raw<Value>();
  failure = $state.raw<Problem>();
  private asking = false;
  private outdated = false;

  /** `ask` is given the last answer. */
  constructor(private readonly ask: (known: Value | undefined) => Promise<Value>) {
    $effect(() => {
      if (chat.changes >= 0) untrack(() => void this.refresh());
    });
  }

  async refresh(): Promise<void> {
    this.outdated = true;
    if (this.asking) return;
    this.asking = true;
    while (this.takeOutdated()) {
      try {
        [this.value, this.failure] = [await this.ask(this.value), undefined];
      } catch (error) {
        this.failure = toProblem(error);
      }
      await new Promise((resolve) => setTimeout(resolve, paceMs));
    }
    this.asking = false;
  }

  private takeOutdated(): boolean {
    const { outdated } = this;
    this.outdated = false;
    return outdated;
  }
}
