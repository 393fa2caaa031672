import { randomUUID } from 'node:crypto';
import type { Bus } from '@orchestrator/common';
import { type Caller, type Input, limits, type Operations, procedures, type Thread } from '@orchestrator/proto';
import type { EventHub } from '../events/event-hub.ts';
import { acknowledged } from './acknowledged.ts';
import type { Call } from './call.ts';
import { reread, RunWatch } from './run-watch.ts';

type Sent = Input<Operations['chat_send']> & { captures: string[] };

/** `chat_send`. */
export async function sendMessage(bus: Bus, hub: EventHub, input: Sent, call: Call): Promise<Thread> {
  const runId = randomUUID();

  if (!input.wait) {
    const thread = await startTurn(bus, input, runId, call.caller);
    return thread.earlierBefore ? withNotes(await reread(bus, thread, call), thread.note) : thread;
  }
  const watch = new RunWatch(bus, hub, runId, call);
  try {
    const giveUpAt = Date.now() + limits.waitMs;
    const started = await startTurn(bus, input, runId, call.caller);
    const thread = await watch.outcome(started, giveUpAt);
    return withNotes(
      thread,
      started.note,
      watch.isAnswering(thread) ? 'The reply is still being written. Poll chat_get.' : undefined,
    );
  } finally {
    watch.close();
  }
}

function startTurn(bus: Bus, input: Sent, runId: string, caller: Caller): Promise<Thread> {
  return acknowledged(
    procedures.startTurn,
    (notAfter) => bus.call(procedures.startTurn, { ...input, runId, notAfter }, { caller }),
    () => bus.call(procedures.findTurn, { runId }, { caller }),
  );
}

function withNotes(thread: Thread, ...notes: (string | undefined)[]): Thread {
  return { ...thread, note: notes.filter(Boolean).join(' ') || undefined };
}
