import { randomUUID } from 'node:crypto';
import type { Bus } from '@orchestrator/common';
import {
  type Caller,
  type Input,
  isOpen,
  limits,
  type Operations,
  operations,
  OrchestratorError,
  procedures,
  type Thread,
} from '@orchestrator/proto';
import type { EventHub } from '../events/event-hub.ts';
import type { Call } from './call.ts';

/** The thread is also looked at this often, in case the event that ends the run was lost. */
const recheckMs = 3000;
const commitAllowanceMs = 1000;

/** `chat_send`. The waiting is done here, so that no request on the bus outlives its short deadline. */
export async function sendMessage(
  bus: Bus,
  hub: EventHub,
  input: Input<Operations['chat_send']>,
  call: Call,
): Promise<Thread> {
  const { caller } = call;
  const runId = randomUUID();

  const notes = input.cwd ? ['cwd was ignored: models have no access to files.'] : [];
  const reread = async (thread: Thread): Promise<Thread> =>
    (await bus.call(operations.chat_get, { thread_id: thread.id }, { caller }).catch(unlessPassing)) ?? thread;
  if (!input.wait) {
    const thread = await startTurn(bus, input, runId, caller);
    return withNotes(thread.earlierBefore ? await reread(thread) : thread, notes);
  }

  let news = Promise.withResolvers<unknown>();
  const wake = (): void => {
    news.resolve(undefined);
  };
  const stopListening = hub.listen({
    onEvent: (event) => {
      if (!('runId' in event) || event.runId !== runId) return;
      if (event.type === 'run.ended') wake();
      else if (event.field === 'content') call.onText?.(event.text);
    },
    onGap: wake,
  });
  try {
    const giveUpAt = Date.now() + limits.waitMs;
    let thread = await startTurn(bus, input, runId, caller);
    const isAnswering = (): boolean => thread.messages.some((message) => message.runId === runId && isOpen(message));
    while (isAnswering() && Date.now() < giveUpAt && !call.isGone()) {
      const timer = setTimeout(wake, Math.min(recheckMs, giveUpAt - Date.now()));
      await news.promise;
      clearTimeout(timer);
      news = Promise.withResolvers();
      thread = await reread(thread);
    }
    return withNotes(thread, isAnswering() ? [...notes, 'The reply is still being written. Poll chat_get.'] : notes);
  } finally {
    stopListening();
  }
}

/** A router can die between storing a message and saying so. Reporting that as a failure would get it sent twice. */
async function startTurn(
  bus: Bus,
  input: Input<Operations['chat_send']>,
  runId: string,
  caller: Caller,
): Promise<Thread> {
  const notAfter = Date.now() + procedures.startTurn.deadlineMs - commitAllowanceMs;
  try {
    return await bus.call(procedures.startTurn, { ...input, runId, notAfter }, { caller });
  } catch (error) {
    if (Date.now() < notAfter) throw error;
    const stored = await bus.call(procedures.findTurn, { runId }, { caller }).catch(() => {
      const nextStep = 'Once the router is back, look for the message before you send it again.';
      throw new OrchestratorError('unavailable', 'The router went away as it took the message.', nextStep, false);
    });
    if (!stored) throw error;
    return stored;
  }
}

/** The message is stored by now, so a router that is restarting must not look like a failed send. */
function unlessPassing(error: unknown): undefined {
  if (error instanceof OrchestratorError && error.problem.retryable) return undefined;
  throw error;
}

function withNotes(thread: Thread, notes: string[]): Thread {
  return notes.length > 0 ? { ...thread, note: notes.join(' ') } : thread;
}
