import type { Tool } from '@orchestrator/proto';
import * as z from 'zod';
import type { Awaits, Permitted } from '../agent/permits.ts';

/** What one result may take of a small model's context, in characters. */
export const resultLength = 24_000;

export interface ToolUse {
  callId: string;
  signal: AbortSignal;
  permitted: Permitted;
  /** The addresses that this step's searches have found. */
  sources: string[];
  onOutput: (soFar: string) => void;
}

export interface ToolResult {
  text: string;
  failed?: boolean;
  /** The user sees it too. */
  shown?: boolean;
  sources?: string[];
  isPrivate?: boolean;
}

export interface AgentTool {
  declaration: Tool;
  /** What it returns is the user's own, and must not leave unseen. */
  isPrivate: boolean;
  /** Checks a model's arguments, and returns the work. */
  prepare(given: Record<string, unknown>): (use: ToolUse) => Promise<ToolResult | Awaits | { refused: string }>;
}

export function declare(name: string, description: string, input: z.ZodObject): Tool {
  // Defaults and bounds would only cost tokens.
  const { properties = {}, required } = z.toJSONSchema(input);
  const brief = Object.entries(properties).map(([key, value]) => {
    const { type = 'boolean', description: meaning } = value as { type?: string; description?: string };
    return [key, { type, description: meaning }] as const;
  });
  return {
    type: 'function',
    function: { name, description, parameters: { type: 'object', properties: Object.fromEntries(brief), required } },
  };
}

export function cutToResult(text: string): string {
  return text.length > resultLength ? `${text.slice(0, resultLength).toWellFormed()}\n[The rest is left out.]` : text;
}
