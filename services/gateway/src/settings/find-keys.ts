import type { Environment } from '@orchestrator/common';
import { isAlias, isScalar, parseDocument, visit } from 'yaml';
import { isStandIn } from './keys.ts';

export interface FoundKey {
  start: number;
  end: number;
}

const secretName = String.raw`(?:api[_ -]?key|[_-]key|token|secret|password|authorization)`;
const endsAsSecret = new RegExp(`${secretName}$`, 'i');
const scheme = String.raw`(?:(?:Bearer|Basic|Token) +)?`;
/** Each has the key as its first group. They go by the text, so they also see into comments and broken YAML. */
const patterns = [
  /\b((?:sk-|gsk_|xai-|AIza|hf_|gh[pousr]_|github_pat_|crsr_|key_)(?=[\w-]*[\dA-Z])[\w-]{20,})/dg,
  new RegExp(
    String.raw`${secretName}["']? *: *["']?${scheme}([^\s"'#,{}[\]*&|>!][^\s"',{}]{7,})(?=["',}]| +[#}]| *$)`,
    'dgim',
  ),
  new RegExp(String.raw`(?:[?&]key|${secretName})=([^\s"'&,\]}]{8,})`, 'dgi'),
  new RegExp(String.raw`--(?:[a-z-]{0,30})${secretName}["']?(?:, *|\n *- +| +)["']?([^\s"',\]-][^\s"',\]]{7,})`, 'dgi'),
  /:\/\/[^\s/:@]{1,100}:([^\s/@]+)@/dg,
];
/** An address, the path of a file, a placeholder, or the name of a column. */
const harmless = /^(https?:\/\/[^?@]*|(~|\.\.?)?(\/[\w.-]+)+\/[\w-]*[._][\w.-]*|your[a-z_-]*|<.*>|[a-z]+_id)$/;
/** A shorter value could be an ordinary word. */
const shortestSought = 12;

/** Where a config's text holds a key itself, and not the name of a variable. In order, and without overlap. */
export function findKeys(text: string, variables: Environment): FoundKey[] {
  const isKeyLike = ({ start, end }: FoundKey): boolean => !harmless.test(text.slice(start, end));
  const found = [...[...byPattern(text), ...bySetting(text)].filter(isKeyLike), ...byValue(text, variables)]
    .filter(({ start, end }) => !text.slice(start, end + 1).includes('${') && !isStandIn(text.slice(start, end)))
    .sort((a, b) => a.start - b.start);
  const merged: FoundKey[] = [];
  for (const key of found) {
    const last = merged.at(-1);
    if (last && key.start < last.end) last.end = Math.max(last.end, key.end);
    else merged.push(key);
  }
  return merged;
}

function byPattern(text: string): FoundKey[] {
  return patterns.flatMap((pattern) =>
    [...text.matchAll(pattern)].map(({ indices }) => {
      const [start, end] = indices?.[1] ?? [0, 0];
      return { start, end };
    }),
  );
}

/** However the value is written: short, on the next line, as a block, or behind an alias. */
function bySetting(text: string): FoundKey[] {
  const document = parseDocument(text);
  const found: FoundKey[] = [];
  visit(document, {
    Pair: (_, { key, value }) => {
      const node = isAlias(value) ? value.resolve(document) : value;
      if (!endsAsSecret.test(String(key)) || !isScalar(node) || typeof node.value !== 'string' || !node.range) return;
      const secret = node.value.trim().replace(new RegExp(`^${scheme}`, 'i'), '');
      const [from, to] = node.range;
      const source = text.slice(from, to).trimEnd();
      const at = source.lastIndexOf(secret);
      found.push(
        at < 0 ? { start: from, end: from + source.length } : { start: from + at, end: from + at + secret.length },
      );
    },
  });
  return found;
}

function byValue(text: string, variables: Environment): FoundKey[] {
  return Object.entries(variables).flatMap(([name, given = '']) => {
    const value = given.trim();
    if (!endsAsSecret.test(name) || value.length < shortestSought) return [];
    const found: FoundKey[] = [];
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length))
      found.push({ start, end: start + value.length });
    return found;
  });
}
