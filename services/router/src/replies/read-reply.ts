import { type Ending, limits, MiB } from '@orchestrator/proto';
import type { ChatRequest, Chunk } from '../adapters/adapter.ts';
import { backendFailure, cutOff } from '../backends/failures.ts';
import { InlineReasoning, type TextSink } from './inline-reasoning.ts';
import { ToolCallReader } from './tool-calls.ts';
import { WrittenCallWatch } from './written-call-watch.ts';

const minute = 60_000;
/** Loading a model and reading a long prompt on a CPU can take many minutes; a pause mid-reply cannot. */
const patienceMs = { firstToken: 60 * minute, nextToken: 5 * minute };

export interface Completion extends Ending {
  /** Absent when the reply came in one piece, which says nothing of its pace. */
  firstTokenAt?: number | undefined;
  contextTokens?: number | undefined;
}

/**
 * Turns any provider's chunks into text for the sink, and an ending. Resolves when the reply is whole or was stopped.
 * Any other end is an error.
 */
export async function readReply(
  backend: string,
  chat: (request: ChatRequest) => AsyncIterable<Chunk>,
  request: ChatRequest,
  sink: TextSink,
): Promise<Completion> {
  const hangUp = new AbortController();
  const stop = (): void => hangUp.abort();
  if (request.signal.aborted) stop();
  request.signal.addEventListener('abort', stop);
  const giveUpAfter = (ms: number): NodeJS.Timeout =>
    setTimeout(() => {
      const error = `${backend} sent nothing for ${String(ms / minute)} minutes.`;
      hangUp.abort(backendFailure(error, 'Check its server, then try again.', true));
    }, ms);
  let timer = giveUpAfter(patienceMs.firstToken);
  const reader = new ReplyReader(backend, request, sink);
  try {
    for await (const chunk of chat({ ...request, signal: hangUp.signal })) {
      if (!reader.push(chunk)) continue;
      if (reader.pieces === 1) {
        clearTimeout(timer);
        timer = giveUpAfter(patienceMs.nextToken);
      }
      timer.refresh();
    }
    return reader.finish();
  } catch (error) {
    reader.flush(false);
    if (request.signal.aborted) return { finishReason: 'stopped' };
    // Keeps the reason of a silence, which came first. Otherwise it frees an engine that is still writing.
    hangUp.abort(error);
    throw hangUp.signal.reason;
  } finally {
    clearTimeout(timer);
    request.signal.removeEventListener('abort', stop);
  }
}

class ReplyReader {
  pieces = 0;
  private bytes = 0;

  private firstTokenAt: number | undefined;
  private readonly ending: Partial<Ending> = {};
  private readonly calls: ToolCallReader;
  private readonly written: WrittenCallWatch | undefined;
  private readonly text: InlineReasoning;

  constructor(
    private readonly backend: string,
    { tools, parameters }: ChatRequest,
    sink: TextSink,
  ) {
    this.calls = new ToolCallReader((tools ?? []).map((tool) => tool.function.name));
    this.written = tools && parameters?.tool_choice !== 'none' ? new WrittenCallWatch(sink, tools) : undefined;
    this.text = new InlineReasoning(this.written ?? sink);
  }

  /** True if the model has written something. */
  push({ reasoning, content, calls = [], finishReason, promptTokens, completionTokens }: Chunk): boolean {
    const before = this.bytes;
    this.count(reasoning);
    this.count(content);
    if (reasoning) this.text.push('reasoning', reasoning);
    if (content) this.text.push('content', content);
    for (const fragment of calls) {
      this.count(`${fragment.name ?? ''}${fragment.arguments ?? ''}`);
      this.calls.push(fragment);
    }
    if (finishReason) this.ending.finishReason = finishReason;
    // A nonsensical figure must not keep a good reply from being stored.
    if (isCount(promptTokens)) this.ending.promptTokens = promptTokens;
    if (isCount(completionTokens)) this.ending.completionTokens = completionTokens;
    if (this.bytes === before) return false;
    this.firstTokenAt ??= Date.now();
    this.pieces++;
    return true;
  }

  finish(): Completion {
    const { finishReason } = this.ending;
    if (!finishReason) throw cutOff(this.backend);
    const complete = finishReason === 'complete';
    const sent = this.calls.end(this.backend, !complete);
    const toolCalls = [...sent, ...this.flush(complete && sent.length === 0)];
    return {
      ...this.ending,
      finishReason,
      toolCalls: toolCalls.length > 0 ? toolCalls : undefined,
      firstTokenAt: this.pieces > 1 ? this.firstTokenAt : undefined,
    };
  }

  flush(mayCall: boolean): NonNullable<Ending['toolCalls']> {
    this.text.end();
    return this.written?.end(mayCall) ?? [];
  }

  private count(text: string | null | undefined): void {
    this.bytes += text ? Buffer.byteLength(text) : 0;
    if (this.bytes <= limits.messageBytes) return;
    const error = `The reply from ${this.backend} passed the limit of ${String(limits.messageBytes / MiB)} MiB and was stopped.`;
    throw backendFailure(error, `Set maxTokens for ${this.backend}, or ask for less.`);
  }
}

function isCount(reported: number | undefined): reported is number {
  return reported !== undefined && Number.isInteger(reported) && reported >= 0 && reported < 2 ** 31;
}
