import type { FinishReason } from '@orchestrator/proto';

export interface ChatMessage {
  role: 'user' | 'assistant';
  content: string;
}

export interface ChatRequest {
  model: string;
  messages: ChatMessage[];
  /** Aborting closes the connection, which is what stops an engine. */
  signal: AbortSignal;
}

/** One piece of a reply, whatever the provider's format. A whole reply has a `finishReason` in some piece. */
export interface Chunk {
  content?: string | null | undefined;
  reasoning?: string | null | undefined;
  finishReason?: FinishReason | undefined;
  promptTokens?: number | undefined;
  completionTokens?: number | undefined;
}

export interface ServedModel {
  id: string;
  /** The `owned_by` that the server gives it. */
  owner?: unknown;
  /** The server only forwards it to a cloud. */
  remote: boolean;
}

/** One provider's wire format. */
export interface Adapter {
  listModels(signal: AbortSignal): Promise<ServedModel[]>;
  chat(request: ChatRequest): AsyncIterable<Chunk>;
}

/** The server answered, and said no. `status` is absent for an error inside a stream. */
export class Refusal extends Error {
  constructor(
    readonly status: number | undefined,
    message: string,
  ) {
    super(message);
  }
}
