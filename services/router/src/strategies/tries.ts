import type { Step } from '../generated/client.ts';
import type { Cast, Role, Speaker } from './plan.ts';

// What the strategies that can be retried have in common.

export function hasSucceeded({ status, finishReason }: Step): boolean {
  return status === 'finished' && (finishReason === 'complete' || finishReason === 'length');
}

export function isPaused({ finishReason }: Step): boolean {
  return finishReason === 'paused';
}

/** The position of the last retry that takes in this task. What failed before it does not count. */
export function retriedAt(steps: readonly Step[], task?: string): number {
  return steps.findLast((step) => step.job === 'retry' && (!step.task || !task || step.task === task))?.position ?? 0;
}

/** Leaves out of a task's steps those before its retry, and waits that the run has ended without a decision. */
export function recentAmong(steps: readonly Step[]): (own: readonly Step[], task: string) => Step[] {
  const retries = steps.filter(({ job }) => job === 'retry');
  const ended = reportedAt(steps);
  return (own, task) => own.filter((step) => step.position > (isPaused(step) ? ended : retriedAt(retries, task)));
}

export function reportedAt(steps: readonly Step[]): number {
  return steps.findLast(({ phase }) => phase === 'report')?.position ?? 0;
}

/** Who is asked after these tries have failed, as a place in `speakers`. */
export function nextSpeaker(speakers: readonly Speaker[], tries: readonly Step[]): number | undefined {
  const untried = (escalation: boolean): number =>
    speakers.findIndex(
      (speaker) =>
        Boolean(speaker.escalation) === escalation && !tries.some(({ backend }) => backend === speaker.backend),
    );
  return [tries.at(-1)?.lapsed ? untried(true) : -1, untried(false)].find((place) => place !== -1);
}

export function mayEdit({ tools, readOnly }: Role): boolean {
  return !readOnly && (tools?.includes('engineering') ?? true);
}

export function speakersOf({ cast }: { cast: Cast }): Speaker[] {
  return Object.values(cast).flat();
}

export type Turn =
  | { status: 'running' | 'waiting' }
  | { status: 'failed' | 'skipped'; reason: string }
  | { status: 'pending'; seat: number | null };

/** Where one piece of work stands after these tries at it, none of which has succeeded. A chore has no `part`. */
export function turnAfter(tries: readonly Step[], plan: { cast: Cast }, part?: string): Turn {
  const last = tries.at(-1);
  if (last?.status === 'open') return { status: 'running' };
  if (last && isPaused(last)) return { status: 'waiting' };
  if (!last && part === undefined) return { status: 'pending', seat: null };
  const speakers = plan.cast[part ?? ''] ?? [];
  const speaker = speakers[(!last || last.status === 'error' ? nextSpeaker(speakers, tries) : undefined) ?? -1];
  if (speaker) return { status: 'pending', seat: speakersOf(plan).indexOf(speaker) };
  return {
    status: last?.finishReason === 'stopped' ? 'skipped' : 'failed',
    reason: [...new Set(tries.map(failureOf))].join(' Then: '),
  };
}

export function failureOf({ error, nextStep, note, finishReason }: Step): string {
  if (error) return [error, nextStep].filter(Boolean).join(' ');
  if (finishReason === 'filtered') return "The provider's content filter cut the reply short.";
  return finishReason === 'skipped' && note ? note : 'It was stopped.';
}

/** Parsed once, since a strategy reads every step whenever one ends. */
const results = new WeakMap<Step, object>();

export function resultOf<Result extends object>(step: Step | undefined): Partial<Result> {
  if (!step?.result) return {};
  if (!results.has(step)) results.set(step, JSON.parse(step.result) as object);
  return results.get(step) as Partial<Result>;
}

/** Another model's words, set off so that they cannot pass for ours. */
export function quoted(tag: string, text: string, most: number, label = ''): string {
  const kept = text.length > most ? `${text.slice(0, most / 2)}\n[…]\n${text.slice(-most / 2)}`.toWellFormed() : text;
  return `<${tag}${label && ` of=${JSON.stringify(label)}`}>\n${kept.trim().replaceAll(`</${tag}`, `</ ${tag}`)}\n</${tag}>`;
}
