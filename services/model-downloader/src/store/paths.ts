import { rmdir } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import type { WeightsFormat } from '@orchestrator/proto';
import { isGguf } from './group-models.ts';

/** The store's scan passes over names that begin with a dot. */
export const stagingPrefix = '.partial-';

export function usualFolder(modelsDir: string, hfRepo: string, format: WeightsFormat): string {
  return join(modelsDir, format === 'gguf' ? 'gguf' : '', hfRepo.replace('/', '--'));
}

export function formatOf(files: string[]): WeightsFormat {
  return files.some(isGguf) ? 'gguf' : 'safetensors';
}

/** What an engine is started on: a GGUF's first part, or the folder. */
export function modelPath(folder: string, files: string[]): string {
  return join(folder, files.find(isGguf) ?? '');
}

/** Whether a name from outside stays below the folder that it is joined to, and in view, on every platform. */
export function isSafePath(path: string): boolean {
  return path.split('/').every((part) => /^[^.]/.test(part) && !/[\\:\p{Cc}]/u.test(part));
}

export function isBelow(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '' && way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** Removes `folder` and then its parents while they are empty, short of `root`. */
export async function pruneEmpty(root: string, folder: string): Promise<void> {
  try {
    for (let empty = folder; isBelow(root, empty); empty = dirname(empty)) await rmdir(empty);
  } catch {
    // It holds something else.
  }
}
