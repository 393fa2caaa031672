import { globSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';

/** Relative, with forward slashes. A link counts as what it points to, and `*` passes over hidden names. */
export function filesIn(folder: string, pattern: string | string[]): string[] {
  return globSync(pattern, { cwd: folder, followSymlinks: true })
    .filter((path) => statSync(join(folder, path), { throwIfNoEntry: false })?.isFile())
    .map((path) => path.replaceAll(sep, '/'))
    .sort();
}
