import type { Activity, ChatMessage, Ending, ToolCall } from '@orchestrator/proto';
import type { Step } from '../generated/client.ts';
import type { Stage } from '../runs/stage.ts';
import { lineageOf } from '../runs/lineage.ts';

/** One model turn, tool result or remark to the model. */
export interface Exchange {
  /** The step that it belongs to. */
  position: number;
  message: ChatMessage;
  ending?: Omit<Ending, 'toolCalls'>;
  activity?: Activity;
  /** The model has been shown something of the user's own. */
  isPrivate?: boolean | undefined;
  /** The call named no tool, or did not fit its arguments. */
  isMalformed?: boolean | undefined;
  /** The web addresses that a search found or a fetch read. */
  sources?: string[] | undefined;
}

/** Thrown when the run has been taken over or deleted, and this replica must do no more for it. */
export class Superseded extends Error {}

/** All that has passed between a model and its tools since the user's message, across any waits for Approve. */
export class Transcript {
  private constructor(
    readonly exchanges: Exchange[],
    private readonly step: Step,
    private readonly save: (index: number, exchange: Exchange) => Promise<boolean>,
  ) {}

  static async load(
    { world: { store }, claimed: { run }, journal, untilStored }: Stage,
    step: Step,
  ): Promise<Transcript> {
    const lineage = lineageOf(step);
    const exchanges = run.attempt > 1 || step.lineage ? await store.exchanges(run.id, lineage) : [];
    return new Transcript(exchanges, step, (index, exchange) => {
      const entries = journal.drain();
      return untilStored(() => store.addExchange(run, { lineage, index }, exchange, entries));
    });
  }

  get sources(): string[] {
    return this.exchanges.flatMap(({ sources }) => sources ?? []);
  }

  get messages(): ChatMessage[] {
    return this.exchanges.map(({ message }) => message);
  }

  /** Those of this step, and not of the steps that it continues. */
  get own(): Exchange[] {
    return this.exchanges.filter(({ position }) => position === this.step.position);
  }

  /** On disk before anything that depends on it is begun. */
  async add(exchange: Omit<Exchange, 'position'>): Promise<void> {
    const whole = { ...exchange, position: this.step.position };
    if (!(await this.save(this.exchanges.length, whole))) throw new Superseded();
    this.exchanges.push(whole);
  }

  /** Results come in the order of the calls. */
  nextCall(): ToolCall | undefined {
    const turn = this.exchanges.findLastIndex(({ message }) => message.role !== 'tool');
    return this.exchanges[turn]?.message.tool_calls?.[this.exchanges.length - 1 - turn];
  }

  /** Small models can ask for the same thing, or the same two or three in turn, for ever. */
  isGoingInCircles(): boolean {
    const asked = this.own
      .filter(({ message }) => message.role === 'assistant')
      .slice(-9)
      .map(({ message }) => message.tool_calls && JSON.stringify(message.tool_calls.map((call) => call.function)));
    return [1, 2, 3].some((period) => {
      const recent = asked.slice(-3 * period);
      return recent.length === 3 * period && recent.every((calls, index) => calls && calls === recent[index % period]);
    });
  }
}
