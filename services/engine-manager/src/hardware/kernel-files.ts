import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';

// Which files exist under /sys and /proc, and may be read, depends on the kernel, the driver and the container.

export const readText = (...path: string[]): Promise<string | undefined> =>
  readFile(join(...path), 'utf8').then(
    (text) => text.trim(),
    () => undefined,
  );

export async function readNumber(...path: string[]): Promise<number | undefined> {
  const value = Number((await readText(...path)) || NaN);
  return Number.isNaN(value) ? undefined : value;
}

export const listFolder = (...path: string[]): Promise<string[]> =>
  readdir(join(...path)).then(
    (names) => names.toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true })),
    () => [],
  );

/** Parses lines of a name and a number. */
export function parseCounters(text: string): Partial<Record<string, number>> {
  return Object.fromEntries([...text.matchAll(/^(\w+) (\d+)$/gm)].map(([, name = '', value]) => [name, Number(value)]));
}
