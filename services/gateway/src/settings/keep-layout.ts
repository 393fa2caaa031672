import { isDeepStrictEqual } from 'node:util';
import { diffArrays } from 'diff';
import { parseDocument } from 'yaml';

/**
 * The YAML printer respaces and rewraps what it did not change. So the lines that differ between its print of the
 * original and its print of the edit are put into the original text, as long as that means the same.
 */
export function keepLayout(original: string, printed: string, printedEdit: string): string {
  const originalOf = alignLines(printed.split('\n'), original.split('\n'));
  let at = 0;
  const lines = diffArrays(printed.split('\n'), printedEdit.split('\n')).flatMap(({ added, removed, value }) => {
    if (added) return value;
    at += value.length;
    return removed ? [] : originalOf.slice(at - value.length, at).flat();
  });
  const text = lines.join('\n');
  return isDeepStrictEqual(meaningOf(text), meaningOf(printedEdit)) ? text : printedEdit;
}

/** For each printed line, the original lines that it stands for. */
function alignLines(printed: string[], original: string[]): string[][] {
  const comparator = (a: string, b: string): boolean => a.replaceAll(/\s/g, '') === b.replaceAll(/\s/g, '');
  const originalOf: string[][] = [];
  const leading: string[] = [];
  let at = 0;
  for (const { added, removed, count } of diffArrays(printed, original, { comparator })) {
    const lines = removed ? [] : original.slice(at, (at += count));
    if (added) (originalOf.at(-1) ?? leading).push(...lines);
    else for (let index = 0; index < count; index++) originalOf.push(lines.slice(index, index + 1));
  }
  originalOf[0]?.unshift(...leading);
  return originalOf;
}

function meaningOf(text: string): unknown {
  const document = parseDocument(text, { merge: true });
  try {
    return document.errors.length > 0 ? undefined : document.toJS();
  } catch {
    return undefined;
  }
}
