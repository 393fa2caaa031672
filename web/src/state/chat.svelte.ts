import {
  applyEvent,
  type Arguments,
  conversationOf,
  type Message,
  type Operations,
  parentOf,
  type Upload,
  type ChatView,
  isOpen,
  operations,
  type Problem,
  type StreamEvent,
  threadsPerPage,
  type ThreadSummary,
} from '@orchestrator/proto';
import { approvals } from './approvals.svelte.ts';
import { Attempts } from './attempts.svelte.ts';
import { catalog } from './catalog.svelte.ts';
import { drafts } from './drafts.svelte.ts';
import { followEvents } from './follow-events.ts';
import { startsLocal } from './preferences.svelte.ts';
import { route } from './route.svelte.ts';
import { session } from './session.svelte.ts';

export interface Choice {
  pin: string;
  model?: string | undefined;
}

interface Sending {
  afterTurn?: number;
  attachments?: () => Promise<Upload[]>;
}

/** The threads as the event stream has them, and what the user can do to them. */
class Chat {
  private view = $state.raw<ChatView>({ threads: [] });
  /** Pages beyond the one that `sync` brings. */
  private olderThreads = $state.raw<ThreadSummary[]>([]);
  private reachedOldest = $state(false);
  private opening: Promise<unknown> | undefined;
  private synced = $state.raw<{ threadId: string | undefined }>();

  offline = $state.raw<Problem>();
  /** Rises with every event but text. */
  changes = $state(0);
  readonly attempts = new Attempts();
  private pickedFolder = $state.raw<{ cwd: string; threadId: string | undefined }>();
  private picked = $state.raw<Choice & { threadId: string | undefined }>();

  /** The user's pick among a turn's versions. It holds until the thread gets another turn. */
  private version = $state.raw<{ turn: number; lastRunId: string | undefined }>();
  private sentRunId: string | undefined;

  /** The turn whose message is being edited. */
  editing = $state<number>();
  /** The first model is on its way, so a message is better held than refused. */
  awaitsModel = $state(false);
  /** A turn that a search has found, until it is shown. */
  sought = $state.raw<{ threadId: string; runId: string }>();

  readonly thread = $derived(this.view.thread?.id === route.threadId ? this.view.thread : undefined);
  readonly shownVersion = $derived(this.version?.lastRunId === this.thread?.lastRunId ? this.version?.turn : undefined);
  readonly conversation = $derived(conversationOf(this.thread?.messages ?? [], this.shownVersion));
  readonly threads = $derived([
    ...this.view.threads,
    ...this.olderThreads.filter(({ id }) => !this.view.threads.some((recent) => recent.id === id)),
  ]);
  /** Who gets the next message: the user's pick for this thread, or else whoever the thread remembers. */
  readonly choice = $derived.by((): Choice => {
    const { pin = 'auto', model } =
      (this.picked?.threadId === route.threadId ? this.picked : undefined) ?? this.thread ?? {};
    return { pin, model };
  });
  /** Sent only if the user has picked one, so that a folder named in the message can count. Empty for none. */
  private readonly cwd = $derived(this.pickedFolder?.threadId === route.threadId ? this.pickedFolder?.cwd : undefined);
  readonly folder = $derived(this.cwd ?? this.thread?.workspaceDir);
  readonly hasOlderThreads = $derived(this.view.threads.length >= threadsPerPage && !this.reachedOldest);
  readonly loaded = $derived(this.synced !== undefined && this.synced.threadId === route.threadId);

  follow(threadId: string | undefined, signal: AbortSignal): void {
    this.editing = undefined;
    this.attempts.failure = undefined;
    const onEvent = (event: StreamEvent): boolean => {
      this.view = applyEvent(this.view, event);
      if (event.type !== 'message.delta') this.changes++;
      if (event.type === 'thread.deleted') {
        this.olderThreads = this.olderThreads.filter(({ id }) => id !== event.id);
        drafts.clear(event.id);
      }
      if (event.type === 'sync' || event.type === 'catalog.changed') void catalog.refresh();
      if (event.type === 'sync' || event.type === 'approvals.changed') void approvals.refresh();
      if (event.type === 'sync') {
        session.accept();
        this.synced = { threadId };
        this.offline = undefined;
        if (this.attempts.failure?.code === 'unavailable') this.attempts.failure = undefined;
      }
      return !this.view.stale;
    };
    const onProblem = (problem: Problem): void => {
      if (problem.code === 'unauthorized') session.refuse();
      else this.offline = problem;
    };
    void followEvents(session.client, threadId, { onEvent, onProblem }, signal);
  }

  pick(choice: Choice): void {
    this.picked = { ...choice, threadId: route.threadId };
  }

  show(turn: number): void {
    this.version = { turn, lastRunId: this.thread?.lastRunId };
  }

  justSent(runId: string | undefined): boolean {
    return runId === this.sentRunId;
  }

  /** Other programs' messages and a team's came with more than the page has. */
  canAskAgain({ fromLate, hasExtraContext }: Message): boolean {
    return !fromLate && !hasExtraContext && this.thread?.isChat === true;
  }

  /** Makes another version of a turn, with the same attachments. */
  askAgain(
    question: Message,
    { message = question.content, choice }: { message?: string; choice?: Choice } = {},
  ): Promise<boolean> {
    const attachments = (): Promise<Upload[]> =>
      Promise.all(
        (question.attachments ?? []).map(({ id }) =>
          session.client.call(operations.get_attachment, { attachment_id: id }),
        ),
      );
    if (choice) this.pick(choice);
    // A leading @name would overrule the choice.
    return this.send(choice ? message.replace(/^\s*@\S+\s+/, '') : message, {
      afterTurn: parentOf(question),
      attachments,
    });
  }

  update(change: Arguments<Operations['chat_update']>): Promise<boolean> {
    return this.attempts.run(() => session.client.call(operations.chat_update, change));
  }

  pickFolder(cwd: string): void {
    this.pickedFolder = { cwd, threadId: route.threadId };
  }

  async grantAndAsk(path: string, question: string): Promise<void> {
    if (!(await this.attempts.run(() => session.client.call(operations.add_allowed_dir, { path })))) return;
    this.pickFolder(path);
    await this.send(question);
  }

  /** True once the message is stored. It waits for a new chat's first message, so that it joins that thread. */
  async send(message: string, { afterTurn, attachments }: Sending = {}): Promise<boolean> {
    if (route.threadId === undefined) await this.opening;
    const threadId = route.threadId;
    const input = {
      message,
      thread_id: threadId,
      wait: false,
      cwd: this.cwd,
      after_turn: afterTurn ?? (this.shownVersion === undefined ? undefined : this.conversation.at(-1)?.turn),
      local_only: threadId === undefined && startsLocal.value === 'on',
      ...this.choice,
    };
    const sent = this.attempts.run(async () => {
      const thread = await session.client.call(operations.chat_send, { ...input, attachments: await attachments?.() });
      this.sentRunId = thread.lastRunId;
      if (threadId !== undefined || route.threadId !== undefined) return;
      this.view = { ...this.view, thread };
      route.open(thread.id);
    });
    if (threadId === undefined) this.opening = sent;
    return sent;
  }

  /** With no run named, stops the reply being written. Queued ones go on. */
  stop(runId = this.thread?.messages.find(isOpen)?.runId): Promise<boolean> {
    return this.attempts.run(async () => {
      if (runId) await session.client.call(operations.cancel_run, { run_id: runId });
    });
  }

  delete(thread_id: string): Promise<boolean> {
    return this.attempts.run(async () => {
      if (route.threadId === thread_id) route.open(undefined);
      await session.client.call(operations.chat_delete, { thread_id });
    });
  }

  loadEarlierTurns(): Promise<boolean> {
    return this.attempts.run(async () => {
      const { id, earlierBefore } = this.thread ?? { id: '' };
      const page = await session.client.call(operations.chat_get, { thread_id: id, before_turn: earlierBefore });
      const { thread } = this;
      if (thread?.id !== id || thread.earlierBefore !== earlierBefore) return;
      const messages = [...page.messages, ...thread.messages];
      this.view = { ...this.view, thread: { ...thread, messages, earlierBefore: page.earlierBefore } };
    });
  }

  loadOlderThreads(): Promise<boolean> {
    return this.attempts.run(async () => {
      const page = await session.client.call(operations.chat_list, { after: this.threads.at(-1)?.id });
      this.olderThreads = [...this.threads, ...page];
      this.reachedOldest = page.length < threadsPerPage;
    });
  }
}

export const chat = new Chat();
