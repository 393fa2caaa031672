import { isDispute, isOpen, mayBecomeDispute, type Message, type StreamEvent } from '@orchestrator/proto';

import type { OnText } from './call.ts';

const leadUp = ['debate', 'approval', 'task', 'check', 'gate'];

/** Picks the text of a run's answer out of its events, for a reader who can only be sent more text. Drafts are left out. */
export class AnswerText {
  private current: { message: Message; sent: number } | undefined;
  /** The model's message whose text was sent last. */
  private source: Message | undefined;

  constructor(private readonly onText: OnText) {}

  read(event: StreamEvent): void {
    if (event.type === 'message.changed') this.see(event.message);
    if (event.type !== 'message.delta' || event.field !== 'content') return;
    const message = this.current?.message;
    if (message?.id === event.messageId && event.offset === message.content.length)
      this.see({ ...message, content: message.content + event.text }, event.text);
  }

  /** Also takes a stored message, in case events were lost. */
  see(message: Message, added?: string): void {
    if (message.role === 'user' || leadUp.includes(message.phase ?? '') || message.status === 'error') return;
    const known = this.current?.message;
    if (added === undefined && known) {
      const stale = message.position < known.position || (message.id === known.id && isOpen(message) && !isOpen(known));
      if (stale || (message.id === known.id && isOpen(message) && version(message) <= version(known))) return;
    }
    const continues = added !== undefined || (message.id === known?.id && message.content.startsWith(known.content));
    const current = { message, sent: continues ? (this.current?.sent ?? 0) : 0 };
    this.current = current;

    if (
      mayBecomeDispute(message) ||
      (current.sent === 0 && isDispute(message)) ||
      message.content.length === current.sent
    )
      return;
    const text = added?.length === message.content.length - current.sent ? added : message.content.slice(current.sent);
    const { source } = this;
    const recast = source?.id === message.id && source.attempt === message.attempt;
    this.onText(text, source && current.sent === 0 ? (recast ? 'reasoning' : 'failed') : undefined);
    current.sent = message.content.length;
    this.source = message.phase === 'control' ? undefined : message;
  }
}

function version({ attempt = 0, revision = 0 }: Message): number {
  return attempt * 1000 + revision;
}
