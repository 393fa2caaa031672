import type { StreamEvent, TextDelta } from './events.ts';
import { isOpen, type Message, type Thread, type ThreadSummary } from './threads.ts';

export interface ChatView {
  threads: ThreadSummary[];
  /** The thread that the reader follows. */
  thread?: Thread | undefined;
  /** Text was missed: reconnect for a new `sync`. */
  stale?: boolean;
}

/**
 * Folds one event into what a reader shows. An event that the view already holds changes nothing,
 * so a `sync` may overlap the live events that follow it.
 */
export function applyEvent(view: ChatView, event: StreamEvent): ChatView {
  const { thread } = view;
  switch (event.type) {
    case 'sync':
      return { threads: event.threads, thread: event.thread };
    case 'thread.changed':
      return applySummary(view, event.thread);
    case 'thread.deleted':
      return {
        ...view,
        threads: view.threads.filter(({ id }) => id !== event.id),
        thread: thread?.id === event.id ? undefined : thread,
      };
    case 'message.changed':
      return thread?.id === event.threadId ? { ...view, thread: withMessage(thread, event.message) } : view;
    case 'message.delta':
      return thread?.id === event.threadId ? applyDelta(view, thread, event) : view;
    case 'run.ended':
    case 'catalog.changed':
    case 'approvals.changed':
      return view;
  }
}

function applySummary(view: ChatView, summary: ThreadSummary): ChatView {
  const known = view.threads.find(({ id }) => id === summary.id);
  if (known && known.updatedAt > summary.updatedAt) return view;
  const threads = [...(summary.isChat ? [summary] : []), ...view.threads.filter((other) => other !== known)];
  return {
    ...view,
    threads: threads.sort((a, b) => b.updatedAt - a.updatedAt),
    thread:
      view.thread?.id === summary.id
        ? { ...view.thread, model: undefined, workspaceDir: undefined, ...summary }
        : view.thread,
  };
}

function withMessage(thread: Thread, message: Message): Thread {
  const known = thread.messages.findLast(({ id }) => id === message.id);
  if (known && !supersedes(message, known)) return thread;
  const messages = [...thread.messages.filter((other) => other !== known), message];
  return { ...thread, messages: messages.sort((a, b) => a.turn - b.turn || a.position - b.position) };
}

function supersedes(next: Message, known: Message): boolean {
  return isOpen(known) && (!isOpen(next) || compareVersions(next, known) > 0);
}

type Version = Pick<Message, 'attempt' | 'revision'>;

/** Offsets mean something only within one version of a message. */
function compareVersions(a: Version, b: Version): number {
  return (a.attempt ?? 0) - (b.attempt ?? 0) || (a.revision ?? 0) - (b.revision ?? 0);
}

function applyDelta(view: ChatView, thread: Thread, delta: TextDelta): ChatView {
  const index = thread.messages.findLastIndex(({ id }) => id === delta.messageId);
  const message = thread.messages[index];
  if (!message) return { ...view, stale: true };
  const ahead = compareVersions(delta, message);
  if (!isOpen(message) || ahead < 0) return view;
  const held = message[delta.field]?.length ?? 0;
  if (ahead > 0 || delta.offset > held) return { ...view, stale: true };
  const unseen = delta.text.slice(held - delta.offset);
  if (!unseen) return view;
  const messages = thread.messages.with(index, appendText(message, delta.field, unseen));
  return { ...view, thread: { ...thread, messages } };
}

export function appendText(message: Message, field: TextDelta['field'], text: string): Message {
  const writing = field === 'content' || message.content !== '';
  return {
    ...message,
    [field]: (message[field] ?? '') + text,
    status: writing ? 'streaming' : 'thinking',
    thinkingPhase: writing ? 'writing' : 'reasoning',
  };
}
