import type { ChatMessage } from '../backends/adapter.ts';
import { ContextOverflow } from '../backends/failures.ts';

/**
 * How many of the oldest turns to leave out, from none to all, each try keeping about half as many as the last.
 * The cuts fall on round numbers, so they stay put for several turns and the engine's prompt cache keeps hitting.
 */
export function cutsFor(turns: number): number[] {
  const cuts = [0];
  for (let kept = 2 ** Math.ceil(Math.log2(turns) - 1); kept >= 1; kept /= 2) {
    const stride = Math.ceil(kept / 4);
    cuts.push(Math.ceil((turns - kept) / stride) * stride);
  }
  return turns > 0 ? [...cuts, turns] : cuts;
}

/**
 * Asks with as much of a conversation as the model takes. Only the server knows its tokenizer, template and context,
 * and refusing costs it no generation, so its refusal is the measure. `canRetry` is false once text has come.
 */
export async function askWithWhatFits<T>(
  conversation: ChatMessage[],
  ask: (messages: ChatMessage[]) => Promise<T>,
  canRetry: () => boolean,
): Promise<T & { omittedTurns: number }> {
  let refusal: unknown;
  for (const omittedTurns of cutsFor((conversation.length - 1) / 2)) {
    try {
      return { ...(await ask(conversation.slice(2 * omittedTurns))), omittedTurns };
    } catch (error) {
      refusal = error;
      if (!(error instanceof ContextOverflow) || !canRetry()) break;
    }
  }
  throw refusal;
}
