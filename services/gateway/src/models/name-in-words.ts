import { engineNames, OrchestratorError } from '@orchestrator/proto';

const anyEngine = new RegExp(engineNames.map(([, { source }]) => source).join('|'), 'gi');

/** `Qwen2.5-7B`, `qwen 2.5 7b` and `qwen25-7b` all give qwen, 25, 7b. */
function partsOf(text: string): string[] {
  return (
    text
      .toLowerCase()
      .replaceAll(anyEngine, ' ')
      .replaceAll(/(?<=\d)\.(?=\d)/g, '')
      .match(/\d+[bm]\b|\d+|[a-z]+/g) ?? []
  );
}

/** A model's name that is spelled out in full: `org/name`, or Ollama's `name:tag`. */
export function spelledOut(words: string): string | undefined {
  const hubId = /\b\w[\w.-]*\/\w[\w.-]*\w(:\w+)?/.exec(words)?.[0];
  const tag = /\b[a-z][\w.-]*:\w[\w.-]*\w/i.exec(words)?.[0];
  return hubId ?? (tag && (tag.startsWith('ollama:') ? tag : `ollama:${tag}`));
}

/** The one of `ids` that has every part of a name which the words hold. Undefined if they name none. */
export function namedAmong(words: string, ids: string[]): string | undefined {
  const everyday = new Set(['it', 'b', 'm', 'k', 'q', 'a', 'e', 'r', 'gguf', 'model', 'server']);
  const known = new Set(ids.flatMap(partsOf));
  const said = partsOf(words).filter((part) => (known.has(part) || /\d/.test(part)) && !everyday.has(part));
  if (!said.some((part) => /^[a-z]/.test(part))) return undefined;
  const fitting = ids.filter((id) => said.every((part) => partsOf(id).includes(part)));
  const [shortest] = fitting.toSorted((a, b) => a.length - b.length);
  // A name and its AWQ variant differ only by what was not said.
  if (shortest && fitting.every((id) => id.startsWith(shortest))) return shortest;
  if (!shortest) return undefined;
  throw new OrchestratorError(
    'invalid_input',
    'That could be more than one model.',
    `Name one of: ${fitting.slice(0, 12).join(', ')}.`,
  );
}
