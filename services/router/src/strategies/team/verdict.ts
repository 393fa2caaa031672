import { type Finding, isMapping } from '@orchestrator/proto';
import type { Form } from '../plan.ts';
import { firstText, lowerKeys, type Said, saidIn } from './review-text.ts';

/** What a check, a test run or a review has found. */
export interface Verdict {
  passed: boolean;
  findings: Finding[];
}

export interface TestVerdict extends Verdict {
  command: string;
}

const mostFindings = 20;
const minor = /^(minor|low|nit|nitpick|info|style|suggestion|optional|trivial|non-?blocking|none)\b/i;
const major = /^(major|critical|block(er|ing)|high|severe|serious|fatal)\b/i;
/** Set off from the words that follow, so that "Low values crash it" is not rated. */
const leadingRating = /^\W*(?:severity\W+(\w+)|([\w-]+)(?: (?:issue|finding)s?)?(?:\**[:\])]|\** [—–-])(?!\W*none\b))/i;
const noReason = 'The reviewer gave no reason.';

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

/** Of several verdicts in one reply, the strictest counts. */
export function readVerdict(reply: string): Verdict | undefined {
  const { asJson, inWords } = saidIn(reply);
  const addsToJson = inWords && asJson.every(({ approved }) => approved && !inWords.approved);
  const verdicts = [...asJson, ...(addsToJson ? [inWords] : [])].map(verdictOf);
  return verdicts.findLast(({ passed }) => !passed) ?? verdicts.at(-1);
}

/** The findings decide: only a major one blocks, and one blocks whatever the verdict says. */
function verdictOf(said: Said): Verdict {
  const findings = said.findings.flatMap((one) => findingsOf(one, said.approved ? 'minor' : 'major'));
  if (!said.approved && findings.length === 0)
    findings.push(...findingsOf({ severity: 'major', text: said.summary }, 'major'));
  const worstFirst = findings.toSorted((a, b) => a.severity.localeCompare(b.severity)).slice(0, mostFindings);
  return { passed: worstFirst[0]?.severity !== 'major', findings: worstFirst };
}

/** None for an entry that says nothing. */
function findingsOf(given: unknown, unrated: Finding['severity']): Finding[] {
  const { severity, level, file, path, ...rest } = lowerKeys(isMapping(given) ? given : { text: given });
  const words = firstText(rest.text, rest.message, rest.description, rest.issue, rest.finding, ...Object.values(rest))
    .slice(0, 2000)
    .toWellFormed();
  const rating = firstText(severity, level, ...(leadingRating.exec(words)?.slice(1) ?? []));
  if (!words && !major.test(rating)) return [];
  return [
    {
      severity: minor.test(rating) ? 'minor' : major.test(rating) ? 'major' : unrated,
      file: firstText(file, path) || undefined,
      text: words || noReason,
    },
  ];
}
