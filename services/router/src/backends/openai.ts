import type { BackendSettings, FinishReason } from '@orchestrator/proto';
import OpenAI, { APIConnectionError, APIError } from 'openai';

import * as z from 'zod';
import { type Adapter, type ChatRequest, type Chunk, Refusal, type ServedModel } from './adapter.ts';
import { sdkOptions } from './http.ts';

/** The fields that we read. Servers leave out even those that OpenAI always sends. */
interface WireChunk {
  choices?: { delta?: WireDelta; message?: WireDelta; finish_reason?: string | null }[] | null;
  usage?: { prompt_tokens?: number; completion_tokens?: number } | null;
}
type WireDelta = Partial<Record<'content' | 'refusal' | 'reasoning' | 'reasoning_content', string | null>>;

const modelList = z.object({
  data: z.array(z.object({ id: z.string(), owned_by: z.unknown().optional() })).nullable(),
});
const earlyFinishes: Record<string, FinishReason> = { length: 'length', content_filter: 'filtered' };

/** The Chat Completions API, which llama-server, vLLM, LM Studio and most clouds speak. */
export class OpenAiAdapter implements Adapter {
  private readonly client: OpenAI;

  constructor(private readonly settings: BackendSettings) {
    this.client = new OpenAI({ ...sdkOptions(settings, 'authorization'), baseURL: settings.baseUrl });
  }

  async listModels(signal: AbortSignal): Promise<ServedModel[]> {
    const body = await this.client.get('/models', { signal }).catch(rethrow);
    return (modelList.parse(body).data ?? []).map(({ id, owned_by }) => ({ id, owner: owned_by, remote: false }));
  }

  async *chat({ model, messages, signal }: ChatRequest): AsyncIterable<Chunk> {
    const { maxTokens, baseUrl, type } = this.settings;
    // OpenAI's newer models refuse the old name, and most other servers know no other.
    const limitName = new URL(baseUrl).hostname === 'api.openai.com' ? 'max_completion_tokens' : 'max_tokens';
    const request = { model, messages, [limitName]: maxTokens };
    try {
      if (type === 'lateinfer') {
        // It refuses to stream, and on Intel GPUs counts every reply as no tokens.
        const {
          content,
          finishReason = 'complete',
          promptTokens,
          completionTokens,
        } = toChunk(await this.client.chat.completions.create(request, { signal }));
        yield { content, finishReason, ...(completionTokens && { promptTokens, completionTokens }) };
        return;
      }
      const stream: AsyncIterable<WireChunk> = await this.client.chat.completions.create(
        { ...request, stream: true, stream_options: { include_usage: true } },
        { signal },
      );
      for await (const chunk of stream) yield toChunk(chunk);
    } catch (error) {
      rethrow(error);
    }
  }
}

function toChunk({ choices, usage }: WireChunk): Chunk {
  const { message, delta = message, finish_reason: finish } = choices?.[0] ?? {};
  if (finish === 'error' || finish === 'abort') throw new Refusal(undefined, `the reply ended with "${finish}"`);
  return {
    content: delta?.content ?? delta?.refusal,
    reasoning: delta?.reasoning_content ?? delta?.reasoning,
    finishReason: finish ? (earlyFinishes[finish] ?? 'complete') : undefined,
    promptTokens: usage?.prompt_tokens,
    completionTokens: usage?.completion_tokens,
  };
}

function rethrow(error: unknown): never {
  if (!(error instanceof APIError) || error instanceof APIConnectionError) throw error;
  throw new Refusal(error.status as number | undefined, error.message.replace(/^\d{3} /, ''));
}
