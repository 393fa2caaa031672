import type { ChatMessage, FinishReason, Message, Tool } from '@orchestrator/proto';
import type { Workspace } from '../agent/workspace.ts';

/** For a backend that is an agent of its own, with a memory and its own way to the files. */
export interface AgentSession {
  agentId: string | null;
  workspace: Workspace | undefined;
  readOnly: boolean;
  repository: { url: string; branch?: string | undefined } | undefined;
  openPullRequest: boolean;
  onAgent: (agentId: string) => void;
  onBranch: (pushed: { repoUrl: string; branch: string }) => void;
}

export interface ChatRequest {
  session?: AgentSession | undefined;
  model: string;
  messages: ChatMessage[];
  tools?: Tool[] | undefined;
  /** Only what the user set, under OpenAI's names. */
  parameters?: Record<string, unknown> | undefined;
  /** Told how far an engine that can say so has got with a long prompt. */
  onReading?: ((reading: Message['reading']) => void) | undefined;
  /** Aborting closes the connection, which is what stops an engine. */
  signal: AbortSignal;
}

export interface EmbedRequest {
  model: string;
  texts: string[];
  signal: AbortSignal;
}

/** Part of a tool call, or all of one. Servers differ in which of these they send, and when. */
export interface CallFragment {
  index?: number | null | undefined;
  id?: string | null | undefined;
  name?: string | null | undefined;
  arguments?: string | undefined;
  extra?: Record<string, unknown> | undefined;
}

/** One piece of a reply, whatever the provider's format. A whole reply has a `finishReason` in some piece. */
export interface Chunk {
  content?: string | null | undefined;
  reasoning?: string | null | undefined;
  calls?: CallFragment[] | undefined;
  finishReason?: FinishReason | undefined;
  promptTokens?: number | undefined;
  completionTokens?: number | undefined;
}

export interface ServedModel {
  id: string;
  /** The `owned_by` that the server gives it. */
  owner?: unknown;
  contextTokens?: number | undefined;
  /** The server only forwards it to a cloud. */
  remote: boolean;
}

/** One provider's wire format. */
export interface Adapter {
  listModels(signal: AbortSignal): Promise<ServedModel[]>;
  chat(request: ChatRequest): AsyncIterable<Chunk>;
  /** A vector for each text, in their order. */
  embed?(request: EmbedRequest): Promise<number[][]>;
}

/** The lower of the caller's limit on the reply and the config's. */
export function tokenLimit({ parameters }: ChatRequest, configured: number | undefined): number | undefined {
  const limits = [parameters?.max_completion_tokens, parameters?.max_tokens, configured];
  const lowest = Math.min(...limits.filter((limit): limit is number => typeof limit === 'number' && limit > 0));
  return Number.isFinite(lowest) ? lowest : undefined;
}
