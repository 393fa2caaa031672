import {
  isDispute,
  isOpen,
  mayBecomeDispute,
  type Message,
  thinkingPhaseInWords,
  type Thread,
} from '@orchestrator/proto';
import type { Terminal } from './terminal.ts';

/** Half of a CRLF or of a surrogate pair. */
const unfinished = /[\r\uD800-\uDBFF]$/;

const longWaits: Message['thinkingPhase'][] = ['queued', 'slot', 'loading', 'reasoning', 'restart', 'storage'];

/** Prints what is new in one run's replies, from views of its thread that may overlap or lag. */
export class ReplyPrinter {
  private readonly printed = new Map<string, string>();
  private readonly told = new Set<string>();
  private readonly ended = new Set<string>();
  private readonly requested = new Set<string>();

  constructor(
    private readonly terminal: Terminal,
    private readonly runId: string,
  ) {}

  show({ messages }: Thread): void {
    for (const message of messages) {
      if (message.runId !== this.runId || message.role === 'user' || this.ended.has(message.id)) continue;
      if (!isOpen(message)) this.ended.add(message.id);
      if (message.phase === 'debate') this.showDraft(message);
      else if (message.phase !== 'approval') this.showAnswer(message);
      else if (!isOpen(message)) this.showDecision(message);
    }
  }

  /** The first message about an approval is the request, which is shown elsewhere in full. */
  private showDecision({ id, approvalId, content }: Message): void {
    if (approvalId && !this.requested.has(approvalId)) this.requested.add(approvalId);
    else this.tell(id, content);
  }

  private showDraft({ id, routeReason, speaker = '', round = 1, error }: Message): void {
    this.tell('route', routeReason);
    this.tell(id, error ? `${speaker}: ${error}` : `${speaker} drafts, round ${String(round)}`);
  }

  private showAnswer(message: Message): void {
    const { id, content, thinkingPhase, activity = [] } = message;
    this.tell('route', message.routeReason);
    if (thinkingPhase && longWaits.includes(thinkingPhase)) this.tell(id, thinkingPhaseInWords[thinkingPhase]);
    if (!mayBecomeDispute(message) && !isDispute(message))
      this.print(id, isOpen(message) ? content.replace(unfinished, '') : content);
    // Word of a tool call may come late, and should not split a sentence.
    const midLine = isOpen(message) && thinkingPhase === 'writing' && !content.endsWith('\n');
    for (const [index, { tool, subject, status }] of midLine ? [] : activity.entries())
      this.tell(`${id} ${String(index)}`, `${tool} ${subject}${status === 'failed' ? ' failed' : ''}`);
    if (isOpen(message)) return;
    this.terminal.endLine();
    for (const remark of [message.chip, message.note]) this.tell(id, remark);
  }

  private print(id: string, text: string): void {
    const before = this.printed.get(id) ?? '';
    if (this.terminal.json || before.startsWith(text)) return;
    const continues = text.startsWith(before);
    if (!continues) {
      this.terminal.endLine();
      this.terminal.note('The reply starts over.', 'dim');
    }
    this.terminal.write(continues ? text.slice(before.length) : text);
    this.printed.set(id, text);
  }

  private tell(about: string, line: string | undefined): void {
    if (!line || this.told.has(about + line)) return;
    this.told.add(about + line);
    this.terminal.note(line, 'dim');
  }
}
