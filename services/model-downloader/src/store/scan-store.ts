import { glob, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import type { WeightsFile } from './group-models.ts';

/** A link counts as the file that it points to; a broken one is skipped. */
export async function scanStore(modelsDir: string): Promise<WeightsFile[]> {
  const paths = await Array.fromAsync(glob('**/*.{gguf,GGUF,safetensors}', { cwd: modelsDir }));
  const files = await Promise.all(
    paths.map(async (path) => {
      const stats = await stat(join(modelsDir, path)).catch(() => undefined);
      return stats?.isFile() ? [{ path: path.replaceAll(sep, '/'), bytes: stats.size }] : [];
    }),
  );
  return files.flat();
}
