import type { Specialist } from '@orchestrator/proto';

/** In the order in which such work is done. Any other kind is recognised by its own name. */
const kinds: Record<string, RegExp> = {
  research: /\b(research|look up|find out|search the web|sources|state of the art|survey|latest)\b/i,
  architecture: /\b(plan|design|architect(ure)?|roadmap|trade-?offs?)\b/i,
  debugging: /\b(fix|bugs?|debug|fail(s|ing|ed)?|broken|crash(es|ing)?|troubleshoot|regression)\b/i,
  development:
    /\b(implement|fix|build|refactor|develop|port|(write|add|create) (\w+ ){0,3}(code|function|class|script|endpoint|feature|module|api|app|flag|option|component|parser)s?)\b/i,
  testing: /\b((write|add) (\w+ ){0,2}tests?|test coverage)\b/i,
  documentation: /\b(document(ation)?|docs|readme|docstrings?|changelog|tutorial)\b/i,
  translation: /\b(translat(e|ion)|locali[sz]e)\b/i,
  review: /\b(review|audit|critique|proofread)\b/i,
};

/** What is wanted is said at the start. */
const readLength = 2000;
/** Building this much is worth a review. */
const longTask = 600;

export interface Choice {
  specialists: string[];
  reason: string;
}

/** For each kind of work in a task, the specialist that declares it and has most of the capabilities that it mentions. */
export function chooseSpecialists(task: string, offered: [id: string, Specialist][], otherwise: string): Choice {
  const text = task.slice(0, readLength);
  const stems = new Set(stemsOf(text));
  const mentions = (phrase: string): boolean =>
    stemsOf(phrase).length > 0 && stemsOf(phrase).every((stem) => stems.has(stem));
  const candidates = offered.map(([id, { taskKinds = [], capabilities = [] }]) => ({
    id,
    declared: taskKinds.map((kind) => kind.toLowerCase()),
    matched: capabilities.filter(mentions),
  }));
  const ablestFirst = candidates.toSorted((a, b) => b.matched.length - a.matched.length);
  const own = candidates
    .flatMap(({ declared }) => declared)
    .filter((kind) => !Object.hasOwn(kinds, kind) && mentions(kind));
  const seen = Object.keys(kinds).filter((kind) => kinds[kind]?.test(text));
  const wantsReview = seen.includes('development') && (seen.length > 1 || task.length > longTask);
  const reasons = new Map<string, string[]>();
  for (const kind of new Set([...own, ...seen, ...(wantsReview ? ['review'] : [])])) {
    const { id } = ablestFirst.find(({ declared }) => declared.includes(kind)) ?? {};
    const cue = kinds[kind]?.exec(text)?.[0] ?? (own.includes(kind) ? kind : undefined);
    if (id)
      reasons.set(id, [
        ...(reasons.get(id) ?? []),
        `does ${kind} (${cue ? `the task says "${cue}"` : 'the task is large'})`,
      ]);
  }
  const [ablest] = ablestFirst;
  const hasAble = candidates.some(({ id, matched }) => reasons.has(id) && matched.length > 0);
  const chosen = [...(ablest?.matched.length && !hasAble ? [ablest.id] : []), ...reasons.keys()];
  if (chosen.length === 0)
    return {
      specialists: [otherwise],
      reason: `No specialist declares a task kind or capability that the task mentions, so it goes to ${otherwise}.`,
    };
  const sentences = chosen.map((id) => {
    const { matched = [] } = candidates.find((candidate) => candidate.id === id) ?? {};
    return `${id} ${[...(reasons.get(id) ?? []), ...(matched.length > 0 ? [`knows ${matched.join(', ')}`] : [])].join(' and ')}.`;
  });
  return { specialists: chosen, reason: sentences.join(' ') };
}

function stemsOf(text: string): string[] {
  return (text.toLowerCase().match(/[\p{L}\p{N}+#]+/gu) ?? []).map((word) =>
    word.replace(/(?<=...)(ing|ed|es|s|e)$/, ''),
  );
}
