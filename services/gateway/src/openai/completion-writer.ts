import { type Ending, limits, type Problem, type TextField } from '@orchestrator/proto';
import type { FastifyReply } from 'fastify';
import { toOpenAiError } from './openai-error.ts';

const keepAliveMs = 15_000;
const wireFields = { content: 'content', reasoning: 'reasoning_content' };

/** Writes one answer in OpenAI's format. */
export interface CompletionWriter {
  text(field: TextField, text: string): void;
  end(ending: Ending): void;
  /** False if nothing has been sent yet, and the failure can still have an HTTP status of its own. */
  failInStream(problem: Problem): boolean;
}

export interface Head {
  id: string;
  created: number;
  model: string;
}

export class WholeWriter implements CompletionWriter {
  private readonly written = { content: '', reasoning: '' };

  constructor(
    private readonly reply: FastifyReply,
    private readonly head: Head,
  ) {}

  text(field: TextField, text: string): void {
    this.written[field] += text;
  }

  end(ending: Ending): void {
    const { content, reasoning } = this.written;
    const { toolCalls: tool_calls } = ending;
    const message = {
      role: 'assistant',
      content: tool_calls && !content.trim() ? null : content,
      refusal: null,
      reasoning_content: reasoning || undefined,
      tool_calls,
    };
    const choices = [{ index: 0, message, logprobs: null, finish_reason: finishReasonOf(ending) }];
    void this.reply.send({ ...this.head, object: 'chat.completion', choices, usage: usageOf(ending) });
  }

  failInStream(): boolean {
    return false;
  }
}

/** The status line waits for the first text, or for the first keep-alive. */
export class StreamWriter implements CompletionWriter {
  private unsent = '';
  private open = false;
  /** What all its events begin with. */
  private readonly opening: string;
  private readonly keepAlive = setInterval(() => this.write(': working\n\n'), keepAliveMs);

  constructor(
    private readonly reply: FastifyReply,
    head: Head,
    private readonly withUsage: boolean,
  ) {
    this.opening = `data: ${JSON.stringify({ ...head, object: 'chat.completion.chunk' }).slice(0, -1)},`;
    reply.raw.once('close', () => clearInterval(this.keepAlive));
  }

  text(field: TextField, text: string): void {
    this.write(this.chunk(`{"${wireFields[field]}":${JSON.stringify(text)}}`));
  }

  end(ending: Ending): void {
    for (const [index, call] of (ending.toolCalls ?? []).entries())
      this.write(this.chunk(JSON.stringify({ tool_calls: [{ index, ...call }] })));
    this.write(this.chunk('{}', JSON.stringify(finishReasonOf(ending))));
    if (this.withUsage)
      this.write(`${this.opening}${JSON.stringify({ choices: [], usage: usageOf(ending) }).slice(1)}\n\n`);
    this.close('[DONE]');
  }

  failInStream(problem: Problem): boolean {
    clearInterval(this.keepAlive);
    if (this.open) this.close(JSON.stringify(toOpenAiError(problem).body));
    return this.open;
  }

  /** Takes JSON, since there is one of these for each token and only its text changes. */
  private chunk(delta: string, finishReason = 'null'): string {
    return `${this.opening}"choices":[{"index":0,"delta":${delta},"finish_reason":${finishReason}}]}\n\n`;
  }

  /** All the events of one turn of the event loop go out as one write. */
  private write(event: string): void {
    const { raw } = this.reply;
    if (!this.unsent) process.nextTick(() => this.flush());
    if (!this.open) {
      this.open = true;
      this.reply.hijack();
      raw.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' });
      this.unsent = this.chunk('{"role":"assistant","content":""}');
    }
    this.unsent += event;
  }

  private flush(): void {
    const { raw } = this.reply;
    if (raw.writableLength > limits.readerBacklogBytes) raw.destroy();
    else if (this.unsent) raw.write(this.unsent);
    this.unsent = '';
  }

  private close(data: string): void {
    clearInterval(this.keepAlive);
    this.reply.raw.end(`${this.unsent}data: ${data}\n\n`);
    this.unsent = '';
  }
}

function finishReasonOf({ finishReason, toolCalls }: Ending): string {
  if (finishReason === 'filtered') return 'content_filter';
  if (finishReason !== 'complete') return 'length';
  return toolCalls ? 'tool_calls' : 'stop';
}

/** Absent if the backend counted nothing: zeros would be a claim. */
function usageOf({ promptTokens = 0, completionTokens }: Ending): object | undefined {
  if (completionTokens === undefined) return undefined;
  return {
    prompt_tokens: promptTokens,
    completion_tokens: completionTokens,
    total_tokens: promptTokens + completionTokens,
  };
}
