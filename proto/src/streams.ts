import * as z from 'zod';
import { actionSchemas, ticketSchema } from './actions.ts';
import { completionRequestSchema, type ToolCall } from './completions.ts';
import type { Problem } from './errors.ts';
import type { Procedure } from './operation.ts';
import type { FinishReason, Thread } from './threads.ts';

/** What travels back for a procedure that answers in many pieces. A frame with no items is a heartbeat. */
export interface Frame<Item> {
  sequence: number;
  items: Item[];
  end?: { problem?: Problem | undefined } | undefined;
}

export interface Ending {
  finishReason: FinishReason;
  toolCalls?: ToolCall[] | undefined;
  promptTokens?: number | undefined;
  completionTokens?: number | undefined;
}

export interface ModelAddress {
  baseUrl: string;
  apiKey: string | undefined;
  model: string;
  contextTokens: number | undefined;
}

export type CompletionItem =
  /** Who is being asked. It comes again if a fallback takes over, which is only before any text. */
  | { type: 'speaker'; backend: string; reason: string }
  /** A piece of the answer. It is bare, since there is one for each token. */
  | string
  | { type: 'reasoning'; text: string }
  | { type: 'end'; ending: Ending }
  /** The request became a stored run, whose events hold the answer. */
  | { type: 'run'; thread: Thread };

/** Procedures whose `output` is the type of each piece. */
export const streams = {
  complete: {
    name: 'complete',
    service: 'router',
    input: z.object({ request: completionRequestSchema, runId: z.uuid() }),
    output: z.custom<CompletionItem>(),
  },
  /** Its output as it comes, then how it ended. */
  runCommand: {
    name: 'run_command',
    service: 'engine-manager',
    input: z.object({ ticket: ticketSchema, action: actionSchemas.command, author: z.string().optional() }),
    output: z.custom<{ text: string } | { succeeded: boolean; ending: string }>(),
  },
  /** What it waits for, then where the model is. It stays loaded until the reader leaves. */
  useModel: {
    name: 'use_model',
    service: 'engine-manager',
    input: z.object({ backend: z.string() }),
    output: z.custom<{ waitingFor: string } | ModelAddress>(),
  },
  /** Null once it has started, then its JSON-RPC messages. It runs until the reader leaves. */
  toolServer: {
    name: 'tool_server',
    service: 'engine-manager',
    input: z.object({ server: z.string(), session: z.string() }),
    output: z.unknown(),
  },
  /** The lines that Claude Code prints. The program is looked up by backend, so that the router cannot name one. */
  runClaude: {
    name: 'run_claude',
    service: 'engine-manager',
    input: z.object({ backend: z.string(), model: z.string().optional(), prompt: z.string() }),
    output: z.string(),
  },
} as const satisfies Record<string, Procedure>;
