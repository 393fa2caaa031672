import Anthropic, { APIConnectionError, APIError } from '@anthropic-ai/sdk';
import type { BackendSettings, FinishReason } from '@orchestrator/proto';
import { type Adapter, type ChatRequest, type Chunk, Refusal, type ServedModel } from './adapter.ts';
import { sdkOptions } from './http.ts';

/** The API has no default of its own. */
const defaultMaxTokens = 8192;
const earlyFinishes: Partial<Record<Anthropic.StopReason, FinishReason>> = {
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  refusal: 'filtered',
};

/** Anthropic's Messages API. */
export class AnthropicAdapter implements Adapter {
  private readonly client: Anthropic;

  constructor(private readonly settings: BackendSettings) {
    // The SDK adds `/v1` itself.
    this.client = new Anthropic({
      ...sdkOptions(settings, 'x-api-key'),
      baseURL: settings.baseUrl.replace(/\/v1$/, ''),
    });
  }

  async listModels(signal: AbortSignal): Promise<ServedModel[]> {
    const { data } = await this.client.models.list({ limit: 1000 }, { signal }).catch(rethrow);
    return data.map(({ id }) => ({ id, remote: false }));
  }

  async *chat({ model, messages, signal }: ChatRequest): AsyncIterable<Chunk> {
    const max_tokens = this.settings.maxTokens ?? defaultMaxTokens;
    try {
      const stream = await this.client.messages.create({ model, messages, max_tokens, stream: true }, { signal });
      for await (const event of stream) yield toChunk(event);
    } catch (error) {
      rethrow(error);
    }
  }
}

function toChunk(event: Anthropic.RawMessageStreamEvent): Chunk {
  switch (event.type) {
    case 'message_start': {
      const { input_tokens, cache_read_input_tokens, cache_creation_input_tokens } = event.message.usage;
      return { promptTokens: input_tokens + (cache_read_input_tokens ?? 0) + (cache_creation_input_tokens ?? 0) };
    }
    case 'content_block_delta':
      if (event.delta.type === 'thinking_delta') return { reasoning: event.delta.thinking };
      return event.delta.type === 'text_delta' ? { content: event.delta.text } : {};
    case 'message_delta': {
      const { stop_reason: stop } = event.delta;
      return {
        finishReason: stop ? (earlyFinishes[stop] ?? 'complete') : undefined,
        completionTokens: event.usage.output_tokens,
      };
    }
    default:
      return {};
  }
}

function rethrow(error: unknown): never {
  if (!(error instanceof APIError) || error instanceof APIConnectionError) throw error;
  const body = error.error as { error?: { message?: string } } | undefined;
  throw new Refusal(error.status as number | undefined, body?.error?.message ?? error.message);
}
