import { type Finding, isMapping, jsonObjectsIn } from '@orchestrator/proto';
import type { Form } from '../plan.ts';

/** What a check, a test run or a review has found. */
export interface Verdict {
  passed: boolean;
  findings: Finding[];
}

const mostFindings = 20;
const minor = /^\W*(minor|low|nit|nitpick|info|style|suggestion|optional|trivial|non-?blocking)\b/i;
const yes = /^(approved?|accept(ed)?|pass(ed)?|lgtm|true)$/i;
const no =
  /^(reject(ed)?|fail(ed)?|not approved|(changes|request)[ _](requested|changes)|needs[ _](changes|work)|false)$/i;
/** The word opens a line or follows a label, and stands alone, so that "approved files are…" is no verdict. */
const verdictLine =
  /(?:^[\s#>*_`-]*|\b(?:verdict|decision|result|status)\b[\s*_`"]*(?:is|[:=-])[\s*_`"]*)((?:not )?approved?|reject(?:ed)?|lgtm|changes requested|needs changes)[*_`"]*(?=\s*(?:$|[.!:,(—–-])| with\b)/gim;

const text = { type: 'string' };
const finding = {
  type: 'object',
  properties: { severity: { type: 'string', enum: ['major', 'minor'] }, file: text, text },
  required: ['severity', 'file', 'text'],
  additionalProperties: false,
};

export const verdictForm: Form = {
  schema: {
    type: 'object',
    // Findings come first, so that the verdict can follow from them.
    properties: {
      findings: { type: 'array', items: finding },
      verdict: { type: 'string', enum: ['approved', 'rejected'] },
    },
    required: ['findings', 'verdict'],
    additionalProperties: false,
  },
  read(reply) {
    const result = readVerdict(reply);
    if (!result) return { fault: 'It holds no verdict. Give "approved" or "rejected".' };
    return { result, outcome: verdictInWords(result, 'Approved', 'Rejected') };
  },
};

export function verdictInWords({ passed, findings }: Verdict, good: string, bad: string): string {
  if (passed)
    return findings.length > 0
      ? `${good}, with ${String(findings.length)} minor finding${findings.length === 1 ? '' : 's'}.`
      : `${good}.`;
  return `${bad}: ${
    findings
      .find(({ severity }) => severity === 'major')
      ?.text.slice(0, 300)
      .toWellFormed() ?? ''
  }`;
}

/** The findings decide: only a major one blocks, and one blocks whatever the verdict says. */
export function readVerdict(reply: string): Verdict | undefined {
  const answer = reply.replace(/^[^]*<\/think(ing)?>/i, '');
  const said = fromJson(answer) ?? fromProse(answer);
  if (!said) return undefined;
  const unrated: Finding['severity'] = said.approved ? 'minor' : 'major';
  const findings = said.findings.map((one) => findingOf(one, unrated)).filter(({ text: words }) => words);
  if (!said.approved && findings.length === 0)
    findings.push(findingOf(said.summary || 'The reviewer gave no reason.', 'major'));
  const worstFirst = findings.toSorted((a, b) => a.severity.localeCompare(b.severity)).slice(0, mostFindings);
  return { passed: worstFirst[0]?.severity !== 'major', findings: worstFirst };
}

interface Said {
  approved: boolean;
  findings: unknown[];
  summary: string;
}

const lowerKeys = (value: object): Record<string, unknown> =>
  Object.fromEntries(Object.entries(value).map(([key, entry]) => [key.toLowerCase(), entry]));
const firstText = (...values: unknown[]): string =>
  values.find((value): value is string => typeof value === 'string')?.trim() ?? '';

function fromJson(answer: string): Said | undefined {
  for (const { value } of jsonObjectsIn(answer).toReversed()) {
    const { verdict, decision, status, approved, findings, issues, summary, feedback, reason } = lowerKeys(value);
    const word = typeof approved === 'boolean' ? String(approved) : firstText(verdict, decision, status);
    if (yes.test(word) || no.test(word))
      return {
        approved: yes.test(word),
        findings: [findings ?? issues ?? []].flat(),
        summary: firstText(summary, feedback, reason),
      };
  }
  return undefined;
}

function fromProse(answer: string): Said | undefined {
  const word = [...answer.matchAll(verdictLine)].at(-1)?.[1];
  if (!word) return undefined;
  const findings = [...answer.matchAll(/^[ \t]*(?:[-*•]|\d+[.)]) +(.+)/gm)].map(([, line]) => line);
  return { approved: yes.test(word), findings, summary: answer };
}

function findingOf(given: unknown, unrated: Finding['severity']): Finding {
  const fields = isMapping(given) ? lowerKeys(given) : { text: given };
  const words = firstText(fields.text, fields.message, fields.description, fields.issue, fields.finding)
    .slice(0, 2000)
    .toWellFormed();
  const rating = firstText(fields.severity, fields.level);
  const isMajor = rating !== '' || /^\W*(major|critical|blocker|blocking|high)\b/i.test(words);
  return {
    severity: minor.test(rating || words) ? 'minor' : isMajor ? 'major' : unrated,
    file: firstText(fields.file, fields.path) || undefined,
    text: words,
  };
}
