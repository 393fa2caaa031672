import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { revealed } from '@orchestrator/proto';

const { stdin, stderr } = process;
/** Input that comes within this time was pasted, or was waiting already. */
const burstMs = 30;

/** A line, or all the lines of a paste. Undefined after Ctrl-C or Ctrl-D, or once `signal` aborts. */
export async function ask(question: string, signal?: AbortSignal, history: string[] = []): Promise<string | undefined> {
  if (signal?.aborted || stdin.readableEnded) return undefined;
  const reader = createInterface({ input: stdin, output: stderr, prompt: revealed(question), history, signal });
  const lines: string[] = [];
  reader.on('line', (line) => lines.push(line));
  reader.once('SIGINT', () => {
    reader.close();
    // Readline has taken the key, so no signal comes of it.
    process.emit('SIGINT');
  });
  reader.prompt();
  await Promise.race([once(reader, 'line'), once(reader, 'close')]);
  if (lines.length === 0) {
    stderr.write('\n');
    return undefined;
  }
  for (let seen = 0; seen < lines.length;) {
    seen = lines.length;
    await sleep(burstMs);
  }
  if (reader.line) stderr.write('\n');
  const text = [...lines, reader.line].join('\n').trim();
  reader.close();
  return text;
}

/** Asks until the answer is one of `choices`, or its first letter. */
export async function choose<Choice extends string>(
  question: string,
  choices: Choice[],
  signal?: AbortSignal,
): Promise<Choice | undefined> {
  await dropTypedAhead();
  const menu = choices.map((choice) => `[${choice.charAt(0)}]${choice.slice(1)}`).join(', ');
  for (;;) {
    const answer = (await ask(`${question} ${menu}: `, signal))?.toLowerCase();
    if (answer === undefined) return undefined;
    const chosen = choices.find((choice) => answer === choice || answer === choice[0]);
    if (chosen) return chosen;
  }
}

/** What was typed before a question was shown is no answer to it. */
async function dropTypedAhead(): Promise<void> {
  stdin.setRawMode(true).resume();
  await sleep(burstMs);
  stdin.pause().setRawMode(false);
}
