import type { Message } from '@orchestrator/proto';

const count = (tokens: number): string => tokens.toLocaleString();
const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
/** Shorter times would read as none. */
const leastMs = 50;

/** What was measured of a reply, reading apart from writing, each with what it means. */
export function figuresOf(message: Message): { text: string; title: string }[] {
  const {
    promptTokens,
    completionTokens,
    firstTokenMs = 0,
    durationMs = 0,
    tokensPerSecond,
    contextUsed,
    contextTokens,
  } = message;
  const writingMs = durationMs - firstTokenMs;
  return [
    promptTokens && {
      text: `${count(promptTokens)} read${firstTokenMs >= leastMs ? ` in ${seconds(firstTokenMs)}` : ''}`,
      title: 'The tokens of the prompt, and the time until the first of the reply',
    },
    completionTokens && {
      text: `${count(completionTokens)} written${writingMs >= leastMs ? ` in ${seconds(writingMs)}` : ''}`,
      title: 'The tokens of the reply',
    },
    !completionTokens && durationMs >= leastMs && { text: seconds(durationMs), title: 'The whole time' },
    tokensPerSecond && { text: `${count(Math.round(tokensPerSecond))} tokens/s`, title: 'While writing' },
    contextUsed &&
      contextTokens && {
        text: `${String(Math.ceil((100 * contextUsed) / contextTokens))}% of context`,
        title: `${count(contextUsed)} of ${count(contextTokens)} tokens`,
      },
  ].filter((figure) => typeof figure === 'object');
}
