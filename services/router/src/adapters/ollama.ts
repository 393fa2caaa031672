import { pipeline } from 'node:stream';
import { type BackendSettings, limits } from '@orchestrator/proto';
import split from 'split2';
import type { Dispatcher } from 'undici';
import * as z from 'zod';
import type { Adapter, ChatRequest, Chunk, EmbedRequest, ServedModel } from './adapter.ts';
import { sendJson } from './http.ts';
import { toOllamaRequest } from './ollama-request.ts';
import { imagesOf } from './parts.ts';
import { Refusal, refusalFrom } from './refusal.ts';

interface WireChunk {
  error?: string;
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function: { name: string; arguments?: object } }[];
  };
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
}

const tagList = z.object({
  models: z.array(z.object({ name: z.string(), remote_host: z.string().optional() })).nullable(),
});

const modelFacts = z.object({ capabilities: z.array(z.string()).optional() });

const embeddingList = z.object({ embeddings: z.array(z.array(z.number())) });

/** Ollama's own API. Its `/v1` cuts a long prompt without a word, and cannot be told not to. */
export class OllamaAdapter implements Adapter {
  constructor(private readonly settings: BackendSettings) {}

  async listModels(signal: AbortSignal): Promise<ServedModel[]> {
    const body = await this.call('/api/tags', signal);
    const { models } = tagList.parse(await body.json());
    return (models ?? []).map(({ name, remote_host }) => ({ id: name, remote: Boolean(remote_host) }));
  }

  async embed({ model, texts, signal }: EmbedRequest): Promise<number[][]> {
    return embeddingList.parse(await (await this.call('/api/embed', signal, { model, input: texts })).json())
      .embeddings;
  }

  async *chat(request: ChatRequest): AsyncIterable<Chunk> {
    if (request.messages.some((message) => imagesOf(message).length > 0)) await this.requireVision(request);
    const input = await this.call('/api/chat', request.signal, toOllamaRequest(request, this.settings));
    // Errors surface in the loop.
    const lines: AsyncIterable<string> = pipeline(input, split({ maxLength: limits.requestBytes }), () => undefined);
    for await (const line of lines) {
      if (line.trim()) yield toChunk(JSON.parse(line) as WireChunk);
    }
  }

  /** Ollama drops an image that the model cannot see, and the model then makes up what is in it. */
  private async requireVision({ model, signal }: ChatRequest): Promise<void> {
    const { capabilities } = modelFacts.parse(await (await this.call('/api/show', signal, { model })).json());
    if (capabilities && !capabilities.includes('vision')) throw new Refusal(400, `${model} takes no images`);
  }

  private async call(path: string, signal: AbortSignal, json?: object): Promise<Dispatcher.ResponseData['body']> {
    const { baseUrl, apiKey } = this.settings;
    return (await sendJson(baseUrl.replace(/\/v1$/, '') + path, apiKey, signal, json)).body;
  }
}

function toChunk({ error, message, done, done_reason, prompt_eval_count, eval_count }: WireChunk): Chunk {
  if (error) throw refusalFrom(undefined, error);
  const calls = message?.tool_calls?.map(({ id, function: call }) => ({
    id,
    name: call.name,
    arguments: JSON.stringify(call.arguments ?? {}),
  }));
  const chunk = { content: message?.content, reasoning: message?.thinking, calls };
  if (!done) return chunk;
  const finishReason = done_reason === 'length' ? 'length' : 'complete';
  return { ...chunk, finishReason, promptTokens: prompt_eval_count, completionTokens: eval_count };
}
