import { glob, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import type { WeightsFile } from './group-models.ts';

const weights = '*.{gguf,GGUF,safetensors}';

export function scanStore(modelsDir: string): Promise<WeightsFile[]> {
  return scan(modelsDir, `**/${weights}`);
}

/** Without its subfolders. */
export function scanFolder(folder: string): Promise<WeightsFile[]> {
  return scan(folder, weights);
}

async function scan(folder: string, pattern: string): Promise<WeightsFile[]> {
  return measure(folder, await Array.fromAsync(glob(pattern, { cwd: folder })));
}

/** A link counts as the file that it points to; a broken one is skipped. */
export async function measure(folder: string, paths: string[]): Promise<WeightsFile[]> {
  const files = await Promise.all(
    paths.map(async (path) => {
      const stats = await stat(join(folder, path)).catch(() => undefined);
      return stats?.isFile() ? [{ path: path.replaceAll(sep, '/'), bytes: stats.size }] : [];
    }),
  );
  return files.flat();
}
