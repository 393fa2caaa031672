import type { Facts } from './facts.ts';

interface BuiltIn {
  /** One layer in this many sees the whole context: the last of them, unless `fullFirst`. */
  period: number;
  fullFirst?: boolean;
  /** For a header that gives none. */
  window?: number;
}

/** What llama.cpp's loaders know and a header need not say. In other architectures, a window alone saves nothing. */
const builtIn = new Map<string, BuiltIn>([
  ['afmoe', { period: 4 }],
  ['cohere2', { period: 4 }],
  ['exaone-moe', { period: 4 }],
  ['exaone4', { period: 4 }],
  ['gemma2', { period: 2, window: 4096 }],
  ['gemma3', { period: 6 }],
  ['gemma3n', { period: 5 }],
  ['gpt-oss', { period: 2 }],
  ['lfm2', { period: Infinity }],
  ['llama4', { period: 4, window: 8192 }],
  ['olmo2', { period: 4 }],
  ['plamo3', { period: 8 }],
  ['smallthinker', { period: 4, fullFirst: true }],
  // As Ollama's library names them.
  ['gptoss', { period: 2 }],
  ['olmo3', { period: 4 }],
]);

export function windowOf(architecture: string, facts: Facts, layer: number): number | undefined {
  const known = builtIn.get(architecture);
  const window = facts.optional('attention.sliding_window') ?? known?.window;
  if (!window) return undefined;
  const flags = facts.list('attention.sliding_window_pattern');
  if (flags) return flags[layer] ? window : undefined;
  const period = facts.optional('attention.sliding_window_pattern') ?? known?.period;
  if (period === undefined) return undefined;
  return layer % period === (known?.fullFirst ? 0 : period - 1) ? undefined : window;
}
