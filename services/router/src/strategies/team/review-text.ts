import { isMapping, jsonObjectsIn } from '@orchestrator/proto';

// Finds what a reviewer itself says, among its reasoning and what it quotes. A verdict that is missed is asked for
// again, and one that is imagined lets bad code through, so approval is read narrowly.

export interface Said {
  approved: boolean;
  findings: unknown[];
  summary: string;
}

const yes = /^(approved?|accept(ed)?|pass(ed)?|lgtm|true)$/i;
const no =
  /^(reject(ed)?|fail(ed)?|not approved|(changes|request)[ _](requested|changes)|needs[ _](changes|work)|false)$/i;

/** Stands for each character of a JSON object, so that its strings are not taken for prose. */
const blank = '\uFFFC';
const label =
  /(?:^|[.!] |, so )(?:(?:my|final|overall|review) )*(?:verdict|decision)(?: is:?| ?[:=-]) ?|^(?:result|status): ?/i;
/** The word stands alone, so that "approved files are…" is no verdict. */
const ruling =
  /^"?((?:not )?approved?|reject(?:ed)?|lgtm|changes requested|needs changes)"?($|[.!:,—–].*| (?:[(—–-]|with\b).*)/i;
const reservation = /^\W*(no|false)\W*$|^[^.!]*\b(but|if|once|unless|after|provided|pending)\b/i;
const listMark = /^(?:[-*•]|\d+[.)]) +/;

export const lowerKeys = (value: object): Record<string, unknown> =>
  Object.fromEntries(Object.entries(value).map(([key, entry]) => [key.toLowerCase(), entry]));
export const firstText = (...values: unknown[]): string =>
  values.find((value): value is string => typeof value === 'string')?.trim() ?? '';

/** The verdicts that a reply gives as JSON, and the one that it gives in words. */
export function saidIn(reply: string): { asJson: Said[]; inWords: Said | undefined } {
  const objects = jsonObjectsIn(reply);
  const masked =
    objects
      .map(({ start, end }, n) => reply.slice(objects[n - 1]?.end ?? 0, start) + blank.repeat(end - start))
      .join('') + reply.slice(objects.at(-1)?.end ?? 0);
  const from = /^[^]*<\/think(ing)?>/i.exec(masked)?.[0].length ?? 0;
  const [prose = ''] = masked.slice(from).split(/^[ \t]*<think(?:ing)?>/im);
  const isOnlyJson = !/\p{L}/u.test(prose.replaceAll('```json', ''));
  const asJson = objects
    .filter(({ start }) => start >= from && start < from + prose.length)
    .flatMap(({ value, end }) => {
      const said = fromJson(value, isOnlyJson);
      const isInSentence = /^`? *\p{L}/u.test(masked.slice(end, end + 4));
      return said && !(said.approved && isInSentence) ? said : [];
    });
  return { asJson, inWords: fromProse(prose) };
}

/** Among prose, an object with only a `status` or the like is the reviewed code's. */
function fromJson(value: object, isOnlyJson: boolean): Said | undefined {
  const { review, ...outer } = lowerKeys(value);
  const fields = isMapping(review) ? { ...outer, ...lowerKeys(review) } : outer;
  const { verdict, decision, status, approved, findings, issues, summary, feedback, reason } = fields;
  const words = [verdict, decision, status, typeof approved === 'boolean' && String(approved)]
    .map((word) => firstText(word))
    .filter((word) => yes.test(word) || no.test(word));
  if (words.length === 0 || !(isOnlyJson || (verdict ?? findings ?? issues))) return undefined;
  return {
    approved: words.every((word) => yes.test(word)),
    findings: [findings ?? issues ?? []].flat(),
    summary: firstText(summary, feedback, reason),
  };
}

function fromProse(prose: string): Said | undefined {
  const lines = ownLines(prose);
  const rulings = lines.flatMap((line, index) => {
    const plain = line
      .replace(listMark, '')
      .replaceAll(/"\S[^"\s]* [^"]*"|[*_`#\p{Extended_Pictographic}\p{Variation_Selector}]/gu, '')
      .replaceAll(/\s+/g, ' ')
      .trim();
    const labelled = label.exec(plain);
    if (!labelled && (listMark.test(line) || /\b(be|been|is|not|yet)$/i.test(lines[index - 1] ?? ''))) return [];
    const [, word, rest = ''] = ruling.exec(labelled ? plain.slice(labelled.index + labelled[0].length) : plain) ?? [];
    const approved = yes.test(word ?? '');
    return word && !(approved && reservation.test(rest)) ? { approved, reason: rest.replace(/^[\s\p{P}]+/u, '') } : [];
  });
  const { approved, reason } = rulings.find((one) => !one.approved) ?? rulings[0] ?? {};
  if (approved === undefined) return undefined;
  const listed = lines.filter((line) => listMark.test(line) || /^\W*(major|critical)\b/i.test(line));
  return {
    approved,
    findings: [...(approved ? [] : [reason]), ...listed.map((line) => line.replace(listMark, ''))],
    summary: prose.replaceAll(blank, ''),
  };
}

/** Without quotations and code. A block of YAML or Markdown may be the answer itself. */
function ownLines(prose: string): string[] {
  let fence: string | undefined;
  return prose
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => {
      if (line.startsWith('```')) fence = fence === undefined ? line.slice(3) : undefined;
      return !line.startsWith('>') && (fence === undefined || /^(yaml|markdown)$/.test(fence));
    });
}
