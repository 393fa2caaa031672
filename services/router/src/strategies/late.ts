import { isDeepStrictEqual } from 'node:util';
import { lateCallsIn, leadingCalls } from '@orchestrator/proto';
import type { Step } from '../generated/client.ts';
import { endOf } from '../runs/budget.ts';
import { agree, claimOf } from './agreement.ts';
import { adopt, closersOf, fullest, hasAnswered, majorityOf, noAnswer, panelSpeakers, unnamed } from './panel.ts';
import type { Situation, LatePlan, NextStep, Strategy } from './plan.ts';

/** One round against the clock. Late runs one tool call a turn, and stops listening after 40 seconds. */
export const late: Strategy<LatePlan> = {
  speakers: (plan) => [...panelSpeakers(plan), ...plan.spares],

  next(plan, steps, situation) {
    if (steps.length === 0) {
      const phase = plan.seats.length > 1 ? 'debate' : 'single';
      const notice: NextStep[] = plan.notice ? [{ phase: 'control', content: plan.notice }] : [];
      return [...notice, ...plan.seats.map((_, seat): NextStep => ({ phase, seat }))];
    }
    const last = steps.at(-1);
    const adopted = last?.phase === 'synthesis' && last.finishReason === 'stopped';
    if (adopted || last?.phase === 'control' || (last && last.phase !== 'debate' && hasAnswered(last))) return [];
    const drafts = draftsOf(steps);
    const answered = drafts.filter(hasAnswered);
    const best = fullest(answered);
    if (!best) return [withoutAnswer(plan, steps, situation)];

    const calling = answered.filter(callOf);
    const camp = majorityOf(drafts, agrees) ?? majorityOf(calling, agrees);
    if (camp)
      return [adopt(fullest(camp) ?? best, `${String(camp.length)} of ${String(plan.seats.length)} speakers agreed.`)];
    // A command is taken as one speaker wrote it. A blend of two might be neither's.
    const caller = calling.find((draft) => callOf(draft)?.tool === 'propose_staged_artifact') ?? calling[0];
    if (caller) return [adopt(caller, 'With no majority, the first seat that proposed an action was followed.')];
    if (answered.length === 1) return [adopt(best, 'No other speaker answered.')];
    const [seat] = closersOf(plan, steps, answered);
    const mayClose = last?.phase === 'debate' && timeLeft(plan, situation) > (best.durationMs ?? 0);
    return [
      mayClose && seat !== undefined
        ? { phase: 'synthesis', seat }
        : adopt(best, 'No closer answered in time, so this is the fullest draft.'),
    ];
  },

  reasonToSkip(plan, steps, situation) {
    if (timeLeft(plan, situation) <= 0)
      return `Skipped: not finished in the ${String(plan.budgetMs / 1000)} s that Late allows.`;
    if (steps.at(-1)?.phase !== 'debate') return undefined;
    const drafts = draftsOf(steps);
    if (majorityOf(drafts, agrees)) return 'Not waited for: a majority already agreed.';
    const calledAt = drafts.filter((draft) => hasAnswered(draft) && callOf(draft)).map(endOf);
    return situation.now - Math.min(...calledAt) > plan.graceMs
      ? 'Not waited for: another speaker had proposed an action.'
      : undefined;
  },

  instructions: (_plan, step, steps) =>
    step.phase === 'synthesis'
      ? `Several assistants have each answered the message above:\n\n${unnamed(draftsOf(steps).filter(hasAnswered), step)}\n\nWrite one short answer for the operator. Keep what is right, and say so if they contradict each other.`
      : undefined,
};

function timeLeft({ budgetMs }: LatePlan, { now, acceptedAt }: Situation): number {
  return acceptedAt + budgetMs - now;
}

function draftsOf(steps: readonly Step[]): Step[] {
  return steps.filter(({ phase }) => phase === 'debate' || phase === 'single');
}

/** The action that a draft proposes, without the words around it. */
function callOf({ content, finishReason }: Step): Record<string, unknown> | undefined {
  const [call] = finishReason === 'complete' ? leadingCalls(lateCallsIn(content)) : [];
  // A command's `intent` is a label. An artifact's is the task.
  return (
    call && {
      ...call.args,
      tool: call.tool,
      reason: undefined,
      ...(call.tool === 'propose_command' && { intent: undefined }),
    }
  );
}

function agrees(a: Step, b: Step): boolean {
  const calls = [callOf(a), callOf(b)];
  return calls.some(Boolean)
    ? isDeepStrictEqual(calls[0], calls[1])
    : agree(claimOf(a.content), claimOf(b.content), new Set());
}

/** A spare while there is time; then whatever has been written; then the reasons. */
function withoutAnswer(plan: LatePlan, steps: readonly Step[], situation: Situation): NextStep {
  const drafts = draftsOf(steps);
  const sparesAsked = drafts.length - plan.seats.length;
  if (timeLeft(plan, situation) > 0 && sparesAsked < plan.spares.length)
    return { phase: 'single', seat: panelSpeakers(plan).length + sparesAsked };
  const begun = fullest(drafts.filter(({ finishReason, content }) => finishReason === 'skipped' && content.trim()));
  return begun ? adopt({ ...begun, finishReason: 'stopped' }, "Cut short at Late's time limit.") : noAnswer(steps);
}
