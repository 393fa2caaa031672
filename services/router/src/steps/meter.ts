import type { Ending } from '@orchestrator/proto';
import type { Step } from '../generated/client.ts';

/** What one step has used. A turn counts as it begins, so that steps side by side cannot overrun a budget together. */
export class Meter {
  private turns = 0;
  private promptTokens = 0;
  private completionTokens = 0;

  beginTurn(): void {
    this.turns++;
  }

  count({ promptTokens = 0, completionTokens = 0 }: Omit<Ending, 'toolCalls'>): void {
    this.promptTokens += promptTokens;
    this.completionTokens += completionTokens;
  }

  get reading(): Pick<Step, 'turns' | 'promptTokens' | 'completionTokens'> {
    return {
      turns: this.turns || null,
      promptTokens: this.promptTokens || null,
      completionTokens: this.completionTokens || null,
    };
  }
}
