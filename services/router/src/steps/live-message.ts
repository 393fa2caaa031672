import { type Activity, appendText, type Message, type StreamEvent, type TextDelta } from '@orchestrator/proto';
import type { TextSink } from '../replies/inline-reasoning.ts';
import type { OnWait } from '../calls/patience.ts';

const notTheModel: Message['thinkingPhase'][] = ['loading', 'restart', 'storage'];

/** A reply being written. Its text lives here and on the bus until the step ends. */
export class LiveMessage implements TextSink {
  changedAt = Date.now();
  /** Whether the model has written anything in its present turn. */
  turnHasBegun = false;
  private turnStart = 0;
  private unsent: TextDelta | undefined;
  private flushing: NodeJS.Immediate | undefined;

  constructor(
    private readonly threadId: string,
    public message: Message,
    private readonly publish: (event: StreamEvent) => void,
  ) {
    publish({ type: 'message.changed', threadId, message });
  }

  /** The model is not what is waited for, so silence is no stall. */
  get isWorking(): boolean {
    return notTheModel.includes(this.message.thinkingPhase) || phaseOf(this.message.activity) === 'working';
  }

  get turnText(): string {
    return this.message.content.slice(this.turnStart).replace(/^\n\n/, '');
  }

  /** A step with tools has several model turns, whose texts are paragraphs of one message. */
  beginTurn(): void {
    this.turnStart = this.message.content.length;
    this.turnHasBegun = false;
  }

  showActivity(activity: Activity[]): void {
    this.revise({ ...this.message, activity, thinkingPhase: phaseOf(activity) });
  }

  /** Text goes out at once; more that arrives in the same turn of the event loop follows as one event. */
  append(field: TextDelta['field'], written: string): void {
    const opensParagraph = field === 'content' && this.turnStart > 0 && this.message.content.length === this.turnStart;
    const text = opensParagraph ? `\n\n${written}` : written;
    this.turnHasBegun = true;
    this.changedAt = Date.now();
    const { id: messageId, runId, attempt = 0, revision } = this.message;
    const offset = this.message[field]?.length ?? 0;
    this.message = appendText(this.message, field, text);
    if (this.unsent?.field === field) {
      this.unsent.text += text;
      return;
    }
    this.flush();
    this.unsent = {
      type: 'message.delta',
      threadId: this.threadId,
      runId,
      messageId,
      attempt,
      revision,
      field,
      offset,
      text,
    };
    if (this.flushing) return;
    this.flush();
    this.flushing = setImmediate(() => {
      this.flushing = undefined;
      this.flush();
    });
  }

  readonly showReading = (reading: Message['reading']): void => {
    if (!this.turnHasBegun) this.revise({ ...this.message, thinkingPhase: 'reading', reading });
  };

  recastAsReasoning(): void {
    this.revise(
      appendText(
        { ...this.message, content: this.message.content.slice(0, this.turnStart) },
        'reasoning',
        this.turnText,
      ),
    );
  }

  readonly showWait: OnWait = (wait) => {
    const thinkingPhase = wait ?? phaseOf(this.message.activity);
    if (thinkingPhase !== this.message.thinkingPhase) this.revise({ ...this.message, thinkingPhase });
  };

  flush(): void {
    if (this.unsent) this.publish(this.unsent);
    this.unsent = undefined;
  }

  private revise(message: Message): void {
    this.changedAt = Date.now();
    this.unsent = undefined;
    this.message = { ...message, revision: (message.revision ?? 0) + 1 };
    this.publish({ type: 'message.changed', threadId: this.threadId, message: this.message });
  }
}

function phaseOf(activity: Activity[] | undefined): Message['thinkingPhase'] {
  return activity?.at(-1)?.status === 'running' ? 'working' : 'waiting';
}
