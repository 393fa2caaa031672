import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Model } from '@orchestrator/proto';
import { tell } from './engine-api.ts';
import { modelServers } from './model-servers.ts';

export const importPrefix = 'orchestrator/';

/** The name of Ollama's copy of a stored model. The size tells it from a copy of other weights. */
export function importedName(backend: string, { weightsMiB }: Model): string {
  return `${importPrefix}${backend}:${String(weightsMiB)}mib`;
}

export async function deleteImports(origin: string, backends: string[]): Promise<void> {
  for (const { name } of (await modelServers.ollama.models(origin)) ?? []) {
    if (backends.some((backend) => name.startsWith(`${importPrefix}${backend}:`)))
      await tell('Ollama', `${origin}/api/delete`, { method: 'DELETE', json: { model: name } });
  }
}

/** Ollama runs only what is in its own store. It converts safetensors of the architectures that it knows. */
export async function importIntoOllama(
  origin: string,
  name: string,
  weights: Model,
  signal: AbortSignal,
): Promise<void> {
  const files: Record<string, string> = {};
  for (const path of await filesOf(weights)) {
    const sha256 = createHash('sha256');
    await pipeline(createReadStream(path), sha256, { signal });
    const digest = `sha256:${sha256.digest('hex')}`;
    const blob = `${origin}/api/blobs/${digest}`;
    await tell('Ollama', blob, { method: 'HEAD', signal }).catch(() =>
      tell('Ollama', blob, { body: createReadStream(path), signal }),
    );
    files[basename(path)] = digest;
  }
  await tell('Ollama', `${origin}/api/create`, { signal, json: { model: name, files, stream: false } });
}

async function filesOf({ format, dest }: Model): Promise<string[]> {
  const stem = /^(.*)-00001-of-\d+\.gguf$/i.exec(basename(dest))?.[1];
  if (format === 'gguf' && !stem) return [dest];
  const folder = stem ? dirname(dest) : dest;
  const wanted = (name: string): boolean =>
    stem ? name.startsWith(`${stem}-0`) && /\.gguf$/i.test(name) : /^[^.].*\.(safetensors|json|model)$/.test(name);
  return (await readdir(folder)).filter(wanted).map((name) => join(folder, name));
}
