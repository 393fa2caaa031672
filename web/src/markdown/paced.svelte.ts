import { tick, untrack } from 'svelte';

/** Rests this many times as long as the last drawing took. */
const restFactor = 3;
/** Layout and paint come after the part that can be timed. */
const leastRestMs = 33;

/** Follows a text no faster than the page can draw it, so that typing and Stop stay quick during a long reply. */
export class Paced {
  current = $state('');
  private resting = $state(false);

  constructor(source: () => string) {
    this.current = untrack(source);
    $effect(() => {
      if (!this.resting && source() !== this.current) void this.show(source());
    });
  }

  private async show(text: string): Promise<void> {
    const startedAt = performance.now();
    this.resting = true;
    this.current = text;
    await tick();
    setTimeout(() => (this.resting = false), Math.max(leastRestMs, (performance.now() - startedAt) * restFactor));
  }
}
