import { globSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import type { Layout } from '@orchestrator/common';
import type { EngineKind } from '@orchestrator/proto';
import which from 'which';

const names: Partial<Record<EngineKind, string>> = {
  llamacpp: 'llama-server',
  ollama: 'ollama',
  vllm: 'vllm',
  lateinfer: 'late-infer',
};

/** From a variable that names it, a bundle, PATH, or the newest build that we have fetched, in that order. */
export function findProgram(
  engine: EngineKind,
  { runtimeDir, enginesDir }: Layout,
  variables: Record<string, string | undefined>,
): string | undefined {
  const name = names[engine];
  if (!name) return undefined;
  const { AGENT_ORCHESTRATOR_BUNDLE_BIN: bundle, AGENT_ORCHESTRATOR_LATE_INFER: lateInfer } = variables;
  const buildsIn = (folder: string, pattern: string): string[] =>
    globSync(`${pattern}/${name}{,.exe}`, { cwd: join(folder, engine) })
      .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
      .map((path) => dirname(join(folder, engine, path)));
  const path = [
    bundle,
    runtimeDir,
    ...buildsIn(runtimeDir, '**'),
    process.env.PATH,
    ...buildsIn(enginesDir, '[^.]*/**'),
  ]
    .filter(Boolean)
    .join(delimiter);
  return which.sync((engine === 'lateinfer' && lateInfer) || name, { path, nothrow: true }) ?? undefined;
}
