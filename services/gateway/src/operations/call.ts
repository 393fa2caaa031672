import type { Caller } from '@orchestrator/proto';

/** What a door knows about one call. */
export interface Call {
  caller: Caller;
  /** A caller who has gone ends a wait, never the work. */
  isGone: () => boolean;
  /** Receives the answer as it is written, where the door can pass it on. */
  onText?: ((text: string) => void) | undefined;
}
