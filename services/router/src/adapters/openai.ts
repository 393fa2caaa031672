import type { BackendSettings, FinishReason } from '@orchestrator/proto';
import OpenAI from 'openai';
import type { Dispatcher } from 'undici';
import * as z from 'zod';
import {
  type Adapter,
  type CallFragment,
  type ChatRequest,
  type Chunk,
  type EmbedRequest,
  type ServedModel,
  tokenLimit,
} from './adapter.ts';
import { sdkOptions, sendJson } from './http.ts';
import { Refusal, refusalFrom } from './refusal.ts';
import { serverEvents } from './server-events.ts';

/** The fields that we read. Servers leave out even those that OpenAI always sends. */
interface WireChunk {
  error?: unknown;
  prompt_progress?: { total: number; cache: number; processed: number; time_ms: number };
  choices?: { delta?: WireDelta; message?: WireDelta; finish_reason?: string | null }[] | null;
  usage?: { prompt_tokens?: number; completion_tokens?: number } | null;
}
type WireDelta = Partial<Record<'content' | 'refusal' | 'reasoning' | 'reasoning_content', string | null>> & {
  tool_calls?: WireCall[] | null;
};
interface WireCall {
  index?: number;
  id?: string;
  function?: { name?: string; arguments?: unknown };
  extra_content?: Record<string, unknown>;
}

const size = z.int32().positive().optional().catch(undefined);
const modelList = z.object({
  data: z
    .array(
      z.object({
        id: z.string(),
        owned_by: z.unknown().optional(),
        // The context, as vLLM, OpenRouter, Groq and llama-server name it.
        max_model_len: size,
        context_length: size,
        context_window: size,
        meta: z.object({ n_ctx: size }).optional().catch(undefined),
      }),
    )
    .nullable(),
});

/** Fewer are read before anyone could see it said. */
const longPromptTokens = 256;

const embeddingList = z.object({
  data: z.array(z.object({ index: z.number().default(0), embedding: z.array(z.number()) })),
});

class Client extends OpenAI {
  protected override makeStatusError(status: number, json: unknown, text: string | undefined, headers: Headers): never {
    throw refusalFrom(status, json ?? text, headers.get('retry-after'));
  }
}

/** The Chat Completions API, which llama-server, vLLM, LM Studio and most clouds speak. */
export class OpenAiAdapter implements Adapter {
  private readonly client: Client;
  private readonly limitName: string;
  /** Usage and progress, which a strict server refuses. */
  private asksForExtras = true;

  constructor(private readonly settings: BackendSettings) {
    this.client = new Client({ ...sdkOptions(settings, 'authorization'), baseURL: settings.baseUrl });
    // OpenAI's newer models refuse the old name, and most other servers know no other.
    this.limitName = new URL(settings.baseUrl).hostname === 'api.openai.com' ? 'max_completion_tokens' : 'max_tokens';
  }

  async listModels(signal: AbortSignal): Promise<ServedModel[]> {
    const { data } = modelList.parse(await this.client.get('/models', { signal }));
    // Gemini lists `models/name`, and is asked for `name`.
    return (data ?? []).map(({ id, owned_by: owner, ...facts }) => ({
      id: owner === 'google' ? id.replace(/^models\//, '') : id,
      owner,
      contextTokens: facts.max_model_len ?? facts.context_length ?? facts.context_window ?? facts.meta?.n_ctx,
      remote: false,
    }));
  }

  async embed({ model, texts, signal }: EmbedRequest): Promise<number[][]> {
    const { data } = embeddingList.parse(
      await this.client.post('/embeddings', { body: { model, input: texts }, signal }),
    );
    return data.sort((a, b) => a.index - b.index).map(({ embedding }) => embedding);
  }

  async *chat(request: ChatRequest): AsyncIterable<Chunk> {
    const { model, messages, tools, parameters, onReading } = request;
    const limit = {
      max_tokens: undefined,
      max_completion_tokens: undefined,
      [this.limitName]: tokenLimit(request, this.settings.maxTokens),
    };

    const { headers, body } = await this.post({ ...parameters, model, messages, tools, ...limit }, request);
    // Some servers answer in one piece all the same, and some put an error there.
    if (this.settings.type === 'lateinfer' || headers['content-type']?.includes('json')) {
      yield toWholeReply((await body.json()) as WireChunk);
      return;
    }
    for await (const events of serverEvents(body)) {
      for (const { event, data } of events) {
        const chunk = JSON.parse(data) as WireChunk;
        if (chunk.error || event === 'error') throw refusalFrom(undefined, chunk);
        if (chunk.prompt_progress) reportReading(chunk.prompt_progress, onReading);
        yield toChunk(chunk);
      }
    }
  }

  /** Not through the SDK, whose request and stream cost more than all else that a call goes through. */
  private async post(fields: object, request: ChatRequest): Promise<Dispatcher.ResponseData> {
    const { type, baseUrl, apiKey } = this.settings;
    // Only a stream shows a model that stalls or never ends, but late-infer refuses one.
    const stream = type === 'lateinfer' ? undefined : true;
    const extras = stream &&
      this.asksForExtras && {
        stream_options: { include_usage: true },
        ...(request.onReading && type === 'llamacpp' && { return_progress: true }),
      };
    try {
      return await sendJson(`${baseUrl}/chat/completions`, apiKey, request.signal, { ...fields, stream, ...extras });
    } catch (error) {
      if (!extras || !(error instanceof Refusal) || !/stream_options|return_progress/.test(error.message)) throw error;
      this.asksForExtras = false;
      return this.post(fields, request);
    }
  }
}

function reportReading(
  { total, cache, processed, time_ms: ms }: NonNullable<WireChunk['prompt_progress']>,
  onReading: ChatRequest['onReading'],
): void {
  const [wanted, read] = [total - cache, processed - cache];
  if (wanted > longPromptTokens && read < wanted)
    onReading?.({ share: read / wanted, msLeft: read > 0 ? Math.round((ms * (wanted - read)) / read) : undefined });
}

function toWholeReply(reply: WireChunk): Chunk {
  if (reply.error) throw refusalFrom(undefined, reply);
  if (!reply.choices?.length) throw new TypeError('The reply has no choices');
  const { finishReason = 'complete', promptTokens, completionTokens, calls, ...text } = toChunk(reply);
  return {
    ...text,
    calls: calls?.map((call, index) => ({ ...call, index })),
    finishReason,
    // On Intel GPUs late-infer counts every reply as no tokens.
    ...(completionTokens && { promptTokens, completionTokens }),
  };
}

function toChunk({ choices, usage }: WireChunk): Chunk {
  const { message, delta = message, finish_reason: finish } = choices?.[0] ?? {};

  return {
    content: delta?.content ?? delta?.refusal,
    reasoning: delta?.reasoning_content ?? delta?.reasoning,
    calls: delta?.tool_calls?.map(toFragment),
    finishReason: finish ? toFinishReason(finish) : undefined,
    promptTokens: usage?.prompt_tokens,
    completionTokens: usage?.completion_tokens,
  };
}

/** Beyond OpenAI's own, such as Mistral's `model_length` and DeepSeek's `insufficient_system_resource`. */
function toFinishReason(finish: string): FinishReason {
  if (/error|abort|cancel|resource|time|malformed/i.test(finish))
    throw new Refusal(undefined, `the reply ended with "${finish}"`);
  if (/length|max.?tokens|limit/i.test(finish)) return 'length';
  return /filter|safety|recitation|prohibited|sensitive/i.test(finish) ? 'filtered' : 'complete';
}

function toFragment({ index, id, function: called, extra_content: extra }: WireCall): CallFragment {
  const given = called?.arguments ?? '';
  return { index, id, name: called?.name, arguments: typeof given === 'string' ? given : JSON.stringify(given), extra };
}
