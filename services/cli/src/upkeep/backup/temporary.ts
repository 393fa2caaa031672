import { rmSync } from 'node:fs';
import { constants } from 'node:os';

/** Has `path` removed when the process ends, by Ctrl-C too: it may hold secrets, or gigabytes. */
export function temporary(path: string): string {
  process.once('exit', () => rmSync(path, { recursive: true, force: true }));
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  return path;
}
