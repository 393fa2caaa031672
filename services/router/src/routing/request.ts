import type { Caller } from '@orchestrator/proto';

/** What routing knows of a message. It is never given device output. */
export interface Request {
  /** The person's own words. */
  words: string;
  pin: string;
  model?: string | undefined;
  caller: Caller;
  localOnly: boolean;
  /** By the user's choice, so that not even their own words may leave. */
  keptLocal?: boolean;
  /** The backends that have spoken in the thread. */
  spoken: string[];
  /** From an app, whose prompts are for a model whatever they seem to ask. */
  modelsOnly?: boolean;

  /** It holds what only one model, asked directly, can serve. */
  needs?: 'tools' | 'one model' | undefined;
}
