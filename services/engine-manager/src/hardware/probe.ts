import { execa } from 'execa';

/** A driver that has to wake several cards takes seconds. */
export const probeTimeoutMs = 10_000;
const pauseAfterFailureMs = 30_000;

/** For what changes only when someone installs a driver or plugs in a card. */
export const inventoryFreshForMs = 60_000;

/** After a failure, `value` is the last one that was read, if there was one. */
export interface Outcome<T> {
  value: T | undefined;
  notes: string[];
}

/** Wraps a reading that may fail or hang, so that it does neither and is never under way twice. */
export function probe<T>(subject: string, read: () => Promise<T>, freshForMs = 0): () => Promise<Outcome<T>> {
  let outcome: Outcome<T> = { value: undefined, notes: [] };
  let readAgainAt = 0;
  let underWay: Promise<Outcome<T>> | undefined;

  const fail = (reason: string): Outcome<T> => {
    readAgainAt = Date.now() + pauseAfterFailureMs;
    outcome = { value: outcome.value, notes: [`${subject} could not be read: ${reason.replace(/[.\s]*$/, '.')}`] };
    return outcome;
  };
  const succeed = (value: T): Outcome<T> => {
    readAgainAt = Date.now() + freshForMs;
    outcome = { value, notes: [] };
    return outcome;
  };
  // A process stuck in a driver cannot be killed, so the caller is answered without it and no other is started.
  const start = (): Promise<Outcome<T>> =>
    new Promise((resolve) => {
      const giveUp = (): void => resolve(fail(`no answer within ${String(probeTimeoutMs / 1000)} seconds`));
      const timer = setTimeout(giveUp, probeTimeoutMs);
      void read()
        .then(succeed, (error: unknown) => fail((error as Error).message))
        .then((settled) => {
          clearTimeout(timer);
          underWay = undefined;
          resolve(settled);
        });
    });

  return () => (Date.now() < readAgainAt ? Promise.resolve(outcome) : (underWay ??= start()));
}

export interface ToolOutput {
  text: string;
  failed: boolean;
}

/** Vendors' tools print their errors on either stream. */
export async function runTool(file: string, args: string[]): Promise<ToolOutput> {
  const { stdout, stderr, failed, timedOut, shortMessage } = await execa(file, args, {
    reject: false,
    stdin: 'ignore',
    timeout: probeTimeoutMs,
    killSignal: 'SIGKILL',
  });
  if (timedOut) throw new Error(`${file} did not answer and was stopped`);
  return { text: failed ? `${stdout}\n${stderr}`.trim() || String(shortMessage) : stdout, failed };
}

export const firstLine = (text: string): string => text.trim().split(/\r?\n/, 1)[0] ?? '';

export async function outputOf(file: string, args: string[]): Promise<string> {
  const { text, failed } = await runTool(file, args);
  if (failed) throw new Error(firstLine(text));
  return text;
}
