import { posix } from 'node:path';

/** One spelling for a path that a model has written. */
export function normalPath(path: string): string {
  return posix.normalize(path.trim().replaceAll('\\', '/'));
}
