import { isContextOverflow } from '../backends/failures.ts';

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
 * Asks with the first of ever shorter prompts that fits. Only the server knows its tokenizer, template and context,
 * and refusing costs it no generation, so its refusal is the measure. `canRetry` is false once text has come.
 */
export async function askWithWhatFits<Prompt, Completion>(
  prompts: Iterable<Prompt>,
  ask: (prompt: Prompt) => Promise<Completion>,
  canRetry: () => boolean,
): Promise<{ prompt: Prompt; completion: Completion }> {
  let refusal: unknown;
  for (const prompt of prompts) {
    try {
      return { prompt, completion: await ask(prompt) };
    } catch (error) {
      refusal = error;
      if (!isContextOverflow(error) || !canRetry()) break;
    }
  }
  throw refusal;
}
