import {
  applyEvent,
  type ChatView,
  operations,
  OrchestratorError,
  type StreamEvent,
  type Thread,
} from '@orchestrator/proto';
import { shortId } from '../output/ids.ts';
import type { Connection } from './connection.ts';
import { exitCodes } from './exit-codes.ts';
import { folderFor } from './folder.ts';
import { follow } from './follow.ts';
import { readMessage, readUpload } from './input.ts';
import { conclude } from './outcome.ts';
import { ask } from './prompt.ts';
import { ReplyPrinter } from './reply-printer.ts';
import { findThread } from './threads.ts';
import { inCommands } from './wording.ts';

export interface ChatOptions {
  pin?: string;
  thread?: string;
  cwd?: string;
  attach?: string[];
  localOnly?: true;
}

export async function chat(connection: Connection, words: string[], options: ChatOptions): Promise<void> {
  const { client, terminal } = connection;
  let thread_id = options.thread === undefined ? undefined : await findThread(connection, options.thread);
  // A thread remembers its folder.
  const cwd = thread_id && options.cwd === undefined ? undefined : await folderFor(connection, options.cwd);
  const unsent = await Promise.all((options.attach ?? []).map(readUpload));
  const converses = words.length === 0 && terminal.canAsk;
  const send = async (message: string): Promise<void> => {
    const thread = await client.call(operations.chat_send, {
      message,
      thread_id,
      pin: options.pin,
      cwd,
      attachments: unsent.splice(0),
      local_only: options.localOnly,
      wait: false,
    });
    thread_id = thread.id;
    await showReply(connection, thread, converses);
  };

  if (converses) await converse(connection, send);
  else await send(await readMessage(words, 'message'));
  if (thread_id && terminal.canAsk) terminal.note(`\`chat --thread ${shortId(thread_id)}\` goes on from here.`, 'dim');
}

async function converse({ terminal }: Connection, send: (message: string) => Promise<void>): Promise<void> {
  terminal.note('Ctrl-C stops a reply, and Ctrl-D ends the conversation.', 'dim');
  const history: string[] = [];
  for (let message; (message = await ask('> ', undefined, history)) !== undefined;) {
    if (!message) continue;
    await send(message).catch((error: unknown) => {
      if (!(error instanceof OrchestratorError)) throw error;
      terminal.problem(error.problem);
    });
  }
  process.exitCode = exitCodes.success;
}

async function showReply(connection: Connection, thread: Thread, converses: boolean): Promise<void> {
  const { client, terminal } = connection;
  const run_id = thread.messages.findLast(({ role }) => role === 'user')?.runId ?? thread.lastRunId;
  const printer = new ReplyPrinter(terminal, run_id);
  const stop = (): void =>
    void client.call(operations.cancel_run, { run_id }).catch(() => process.exit(exitCodes.interrupted));
  terminal.note(inCommands(thread.note ?? ''));

  const streaming = new AbortController();
  // Whatever the stream misses is read at the next pause, which also reports why.
  stream(connection, thread.id, printer, streaming.signal).catch(() => undefined);
  const last = await follow(connection, run_id, {
    onPause: async () =>
      printer.show(await connection.patiently(() => client.call(operations.chat_get, { thread_id: thread.id }))),
    onInterrupt: converses ? stop : undefined,
  }).finally(() => streaming.abort());
  await conclude(connection, last);
}

async function stream(connection: Connection, id: string, printer: ReplyPrinter, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    let view: ChatView = { threads: [] };
    for await (const event of connection.events<StreamEvent>(() => connection.client.openEvents(id, signal), signal)) {
      view = applyEvent(view, event);
      if (view.stale) break;
      if (view.thread) printer.show(view.thread);
    }
  }
}
