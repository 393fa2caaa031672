import type { Finding } from '@orchestrator/proto';

const mostFindings = 10;

/** Comments that stand in for code. A TODO with other words may be meant, and is left to the reviewer. */
const placeholderComments = [
  /^(TODO|FIXME)($|[\s:-]+(implement|add|write|fill|complete|finish)\b)/i,
  /^((add|write|put|insert) )?(your |the )?(code|logic|implementation) (goes )?here$|^implement\b.* here$/i,
  /^(placeholder( implementation)?|existing code)$/i,
  /^(the )?rest of (the )?(code|file|implementation)( is| remains| stays)?( unchanged| the same)?$/i,
];
const stubs = [
  /\b(throw new \w+|panic)\(\s*['"`](not (yet )?implemented( yet)?|todo)\.?['"`]/i,
  /\b(throw new \w+|panic|raise \w+)\(\s*['"`]TODO\b/,
  /\b(todo|unimplemented)!\(|\bthrow new NotImplementedException\(\)/,
];
const stringLiterals = /(['"`]).*?\1/g;
/** Not the `#` of a selector, the `--` of an option or the `//` of an address. */
const comment = /(?:^|[\s;{])(?:\/\/|\/\*|<!--|--\s|#(?![a-z]))\W*(.*?)\W*$/s;

function isPlaceholder(line: string): boolean {
  const [, words = ''] = comment.exec(line.replaceAll(stringLiterals, 'text')) ?? [];
  return placeholderComments.some((pattern) => pattern.test(words)) || stubs.some((pattern) => pattern.test(line));
}

/** What is wrong with a task's changes that needs no model to see. */
export function findingsIn(diffs: { path: string; diff: string }[]): Finding[] {
  if (diffs.length === 0) return [{ severity: 'major', text: 'No file was changed.' }];
  return diffs
    .filter(({ path }) => !/\.(md|markdown|rst|txt)$/i.test(path))
    .flatMap(({ path, diff }) => {
      const lines = diff.split('\n');
      const moved = new Set(lines.filter((line) => line.startsWith('-')).map((line) => line.slice(1).trim()));
      return lines
        .filter((line) => line.startsWith('+') && line.length < 200)
        .map((line) => line.slice(1).trim())
        .filter((line) => !moved.has(line) && isPlaceholder(line))
        .map((line): Finding => ({ severity: 'major', file: path, text: `This is a placeholder: ${line}` }));
    })
    .slice(0, mostFindings);
}
