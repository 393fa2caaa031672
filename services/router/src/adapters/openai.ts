import type { BackendSettings, FinishReason } from '@orchestrator/proto';
import OpenAI, { APIConnectionError, APIError } from 'openai';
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
import { sdkOptions } from './http.ts';
import { Refusal, refusalFrom } from './refusal.ts';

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
    const { model, messages, tools, parameters, signal, onReading } = request;
    const limit = {
      max_tokens: undefined,
      max_completion_tokens: undefined,
      [this.limitName]: tokenLimit(request, this.settings.maxTokens),
    };

    const body = { ...parameters, model, messages, tools, ...limit };
    if (this.settings.type === 'lateinfer') {
      // It refuses to stream.
      yield toWholeReply(await this.client.post<WireChunk>('/chat/completions', { body, signal }));
      return;
    }
    try {
      const { data, response } = await this.openStream(body, request);
      // Some servers answer in one piece all the same, and some put an error there.
      if (response.headers.get('content-type')?.includes('json'))
        yield toWholeReply((await response.json()) as WireChunk);
      else
        for await (const chunk of data) {
          if (chunk.prompt_progress) reportReading(chunk.prompt_progress, onReading);
          yield toChunk(chunk);
        }
    } catch (error) {
      throw error instanceof APIError && !(error instanceof APIConnectionError)
        ? refusalFrom(undefined, error.error)
        : error;
    }
  }

  private async openStream(
    body: object,
    request: ChatRequest,
  ): Promise<{ data: AsyncIterable<WireChunk>; response: Response }> {
    const wantsProgress = request.onReading && this.settings.type === 'llamacpp';
    const extras = this.asksForExtras && {
      stream_options: { include_usage: true },
      ...(wantsProgress && { return_progress: true }),
    };
    const options = { body: { ...body, stream: true, ...extras }, stream: true, signal: request.signal };
    try {
      return await this.client.post<AsyncIterable<WireChunk>>('/chat/completions', options).withResponse();
    } catch (error) {
      if (!extras || !(error instanceof Refusal) || !/stream_options|return_progress/.test(error.message)) throw error;
      this.asksForExtras = false;
      return this.openStream(body, request);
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
