import { type FinishReason, limits, MiB } from '@orchestrator/proto';
import type { ChatRequest } from './adapter.ts';
import type { Backend } from './backend.ts';
import { backendFailure, cutOff, explainFailure } from './failures.ts';

import { InlineReasoning, type TextSink } from './inline-reasoning.ts';

const minute = 60_000;
/** Loading a model and reading a long prompt on a CPU can take many minutes; a pause mid-reply cannot. */
const patienceMs = { firstToken: 60 * minute, nextToken: 5 * minute };

export interface Completion {
  finishReason: FinishReason;
  promptTokens?: number | undefined;
  completionTokens?: number | undefined;
}

/** One model turn. Resolves when the reply is whole or was stopped; any other end is an error that says why. */
export async function askModel(backend: Backend, request: ChatRequest, sink: TextSink): Promise<Completion> {
  const { settings } = backend;
  const hangUp = new AbortController();
  const giveUpAfter = (ms: number): NodeJS.Timeout =>
    setTimeout(() => {
      const error = `${settings.id} sent nothing for ${String(ms / minute)} minutes.`;
      hangUp.abort(backendFailure(error, 'Check its server, then try again.', true));
    }, ms);
  let timer = giveUpAfter(patienceMs.firstToken);
  let bytes = 0;
  const reader = new InlineReasoning(sink);
  const ending: Partial<Completion> = {};
  try {
    const adapter = await backend.adapter();
    const signal = AbortSignal.any([request.signal, hangUp.signal]);
    for await (const chunk of adapter.chat({ ...request, signal })) {
      for (const field of ['reasoning', 'content'] as const) {
        const text = chunk[field];
        if (!text) continue;
        if (bytes === 0) {
          clearTimeout(timer);
          timer = giveUpAfter(patienceMs.nextToken);
        }
        timer.refresh();
        bytes += Buffer.byteLength(text);
        if (bytes > limits.messageBytes) throw endless(settings.id);
        reader.push(field, text);
      }
      if (chunk.finishReason) ending.finishReason = chunk.finishReason;
      ending.promptTokens = tokenCount(chunk.promptTokens) ?? ending.promptTokens;
      ending.completionTokens = tokenCount(chunk.completionTokens) ?? ending.completionTokens;
    }
    if (!ending.finishReason) throw cutOff(settings);
    return { ...ending, finishReason: ending.finishReason };
  } catch (error) {
    if (request.signal.aborted) return { finishReason: 'stopped' };
    backend.forgetStatus();
    // Keeps the reason of a silence, which came first. Otherwise it frees an engine that is still writing.
    hangUp.abort(error);
    throw explainFailure(settings, hangUp.signal.reason);
  } finally {
    reader.end();
    clearTimeout(timer);
  }
}

/** A nonsensical figure must not keep a good reply from being stored. */
function tokenCount(reported: number | undefined): number | undefined {
  return Number.isSafeInteger(reported) ? reported : undefined;
}

function endless(id: string): Error {
  const error = `The reply from ${id} passed the limit of ${String(limits.messageBytes / MiB)} MiB and was stopped.`;
  return backendFailure(error, `Set maxTokens for ${id}, or ask for less.`);
}
