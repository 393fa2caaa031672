import { type Bus, readStream } from '@orchestrator/common';
import {
  type Caller,
  type CompletionRequest,
  type Ending,
  operations,
  OrchestratorError,
  streams,
  type Thread,
} from '@orchestrator/proto';
import type { EventHub } from '../events/event-hub.ts';
import type { OnText } from '../operations/call.ts';
import { RunWatch } from '../operations/run-watch.ts';
import type { CompletionWriter } from './completion-writer.ts';

export interface Exchange {
  request: CompletionRequest;
  runId: string;
  caller: Caller;
  /** Aborts when the client has gone. */
  signal: AbortSignal;
  writer: CompletionWriter;
  onSpeaker: (backend: string, reason: string) => void;
}

/** Has the router answer one chat completion, and passes the answer to the writer. */
export async function relay(bus: Bus, hub: EventHub, exchange: Exchange): Promise<void> {
  const { request, runId, caller, signal, writer, onSpeaker } = exchange;
  let brokeOff = false;
  const onText: OnText = (text, voided) => {
    brokeOff ||= voided === 'failed';
    if (!brokeOff) writer.text('content', voided ? `</think>\n\n${text}` : text);
  };
  const isGone = (): boolean => signal.aborted || brokeOff;
  const watch = new RunWatch(bus, hub, runId, {
    caller,
    isGone,
    onText: request.stream ? onText : undefined,
  });
  try {
    for await (const items of readStream(bus, streams.complete, { request, runId }, { caller, signal })) {
      for (const item of items) {
        if (typeof item === 'string') writer.text('content', item);
        else if (item.type === 'reasoning') writer.text('reasoning', item.text);
        else if (item.type === 'speaker') onSpeaker(item.backend, item.reason);
        else if (item.type === 'end') writer.end(item.ending);
        else {
          stopWithClient(bus, exchange);
          const thread = await watch.outcome(item.thread, Infinity);
          if (isGone())
            throw new OrchestratorError(
              'backend_failed',
              'The closer broke off before the end of its answer.',
              'Ask again.',
              true,
            );
          writer.end(endingOf(thread, exchange));
        }
      }
    }
  } finally {
    watch.close();
  }
}

/** A debate is a stored run, which would otherwise go on with nobody to read it. */
function stopWithClient(bus: Bus, { runId, caller, signal }: Exchange): void {
  const stop = (): void => void bus.call(operations.cancel_run, { run_id: runId }, { caller }).catch(() => undefined);
  if (signal.aborted) stop();
  else signal.addEventListener('abort', stop);
}

/** Also writes the answer of a debate that is not streamed. Its usage is that of all its speakers. */
function endingOf({ messages }: Thread, { request, runId, writer }: Exchange): Ending {
  const replies = messages.filter((message) => message.runId === runId);
  const answer = replies.at(-1);
  if (answer?.status !== 'finished' || answer.finishReason === 'stopped' || answer.phase !== 'synthesis') {
    throw new OrchestratorError(
      'backend_failed',
      answer?.error ?? 'The debate was stopped.',
      answer?.nextStep ?? 'Ask again.',
    );
  }
  if (!request.stream) writer.text('content', answer.content);
  const total = (field: 'promptTokens' | 'completionTokens'): number =>
    replies.reduce((sum, message) => sum + (message[field] ?? 0), 0);
  return {
    finishReason: answer.finishReason ?? 'complete',
    promptTokens: total('promptTokens'),
    completionTokens: total('completionTokens') || undefined,
  };
}
