import { hash } from 'node:crypto';
import type { Step } from '../generated/client.ts';
import { endOf } from '../runs/budget.ts';
import { largestCamp } from './agreement.ts';
import type { NextStep, Panel, Speaker } from './plan.ts';

// What a debate and Late's quicker round have in common.

export function panelSpeakers({ seats, closer }: Panel): Speaker[] {
  return closer ? [...seats, closer] : seats;
}

export function hasAnswered({ status, finishReason, content }: Step): boolean {
  return status === 'finished' && finishReason !== 'skipped' && finishReason !== 'stopped' && content.trim() !== '';
}

export function nameOf({ nickname, backend }: Step): string {
  return nickname ?? backend ?? '';
}

/** Those who agree, if they are at least two, and more than half of all who have answered or still may. */
export function majorityOf(drafts: readonly Step[], agrees: (a: Step, b: Step) => boolean): Step[] | undefined {
  const voters = drafts.filter((draft) => draft.status === 'open' || hasAnswered(draft));
  const camp = largestCamp(
    voters.filter(({ finishReason }) => finishReason === 'complete'),
    agrees,
  );
  return camp.length >= 2 && camp.length > voters.length / 2 ? camp : undefined;
}

export function fullest(drafts: readonly Step[]): Step | undefined {
  const whole = (draft: Step): number => Number(draft.finishReason === 'complete');
  return drafts.toSorted((a, b) => whole(b) - whole(a) || b.content.length - a.content.length)[0];
}

/** Makes a draft the final answer, without asking a model. */
export function adopt({ seat, content, finishReason }: Step, note: string): NextStep {
  return { phase: 'synthesis', seat, content, finishReason, note };
}

export function noAnswer(steps: readonly Step[]): NextStep {
  const asked = steps.filter(({ backend }) => backend !== null);
  const reasons = asked.map(
    (step) => step.error ?? `${nameOf(step)}: ${step.note?.replace(/^Skipped: /, '') ?? 'its answer was empty.'}`,
  );
  const nextStep = asked.find((step) => step.nextStep)?.nextStep ?? 'Try again, or pick a quicker model.';
  return { phase: 'control', error: `No model answered. ${reasons.join(' ')}`, nextStep };
}

/** Who may close, in order: the chosen closer unless it has failed in this run, then those who have answered. */
export function closersOf({ seats, closer }: Panel, steps: readonly Step[], answered: readonly Step[]): number[] {
  const failed = steps.some(
    (step) => step.backend === closer?.backend && step.phase === 'debate' && !hasAnswered(step),
  );
  // Of models that take turns in memory, the last to answer is the one still loaded.

  const inOrder = seats.some(({ onDemand }) => onDemand) ? answered.toSorted((a, b) => endOf(b) - endOf(a)) : answered;
  const others = inOrder.filter(({ backend }) => backend !== closer?.backend).map(({ seat }) => seat ?? 0);
  return closer && !failed ? [seats.length, ...others] : others;
}

/** Models give way to names and to whoever spoke last, so each reader gets the drafts unnamed, in an order of its own. */
export function unnamed(drafts: readonly Step[], reader: Step): string {
  const rank = ({ position }: Step): string =>
    hash('sha1', `${reader.runId} ${String(reader.position)} ${String(position)}`);
  const shuffled = drafts.toSorted((a, b) => rank(a).localeCompare(rank(b)));
  return shuffled
    .map(({ content }) => `<draft>\n${content.trim().replaceAll('</draft>', '</ draft>')}\n</draft>`)
    .join('\n\n');
}
