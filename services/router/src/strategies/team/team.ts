import type { Step } from '../../generated/client.ts';
import { incompleteWarning, reportOn } from '../outline.ts';
import type { NextStep, Strategy, TeamPlan } from '../plan.ts';
import { resultOf, speakersOf } from '../tries.ts';
import { boardOf, type Card } from './board.ts';
import { briefFor } from './briefs.ts';
import { qualityReport, trailOf } from './report.ts';
import type { TestVerdict } from './verdict.ts';

/** A planner makes tasks. Each is coded, checked and reviewed, with bounded rework. Then the tests run on the whole. */
export const team: Strategy<TeamPlan> = {
  speakers: speakersOf,

  next(plan, steps, { halt }) {
    const board = boardOf(plan, steps, halt);
    const chosen = schedule(plan, board, steps);
    return chosen.length > 0 ? chosen : reportOn(board, steps, halt, () => qualityReport(plan, board));
  },

  graph: {
    tasks: boardOf,
    brief: (plan, step, steps) => briefFor(plan, step, boardOf(plan, steps, undefined)),
    chore(plan, step, steps) {
      const board = boardOf(plan, steps, step.phase === 'report' ? 'It was not reached.' : undefined);
      if (step.phase === 'report')
        return {
          kind: 'offer',
          warning: incompleteWarning(board),
          trail: plan.gitTrail ? trailOf(plan, board, step) : undefined,
        };
      const { task } = board.find(({ id }) => id === step.task) ?? {};
      if (step.job === 'test') {
        // The command that has failed is the one to pass, whatever a coder has done to the project since.
        const { command, passed } = resultOf<TestVerdict>(
          steps.findLast(({ job, result }) => job === 'test' && result),
        );
        return {
          kind: 'test',
          command: plan.testCommand ?? command,
          image: plan.cast[task?.role ?? '']?.[0]?.image,
          hasFailed: passed === false,
        };
      }
      // A coder that failed may have left edits, on which the next one built.
      const work = steps.filter((other) => other.task === step.task && other.job === 'code');
      return step.job === 'inspect' ? { kind: 'inspect', work } : undefined;
    },
    revise: (_plan, steps, comment) => {
      const number = steps.filter(({ job }) => job === 'comment').length + 1;
      return {
        phase: 'control',
        job: 'comment',
        role: 'comment',
        task: `revision-${String(number)}`,
        content: comment,
      };
    },
  },
};

/**
 * Takes up the tasks that are ready, as long as no two of them have the same file. Work for the model that is in use
 * goes first, so that models which take turns in memory are loaded once for each wave, and not for each task.
 */
function schedule(plan: TeamPlan, board: Card[], steps: readonly Step[]): NextStep[] {
  const speakers = speakersOf(plan);
  const working = steps.filter(({ status, backend }) => status === 'open' && backend);
  const inUse = (working[0] ?? steps.findLast(({ backend }) => backend))?.backend;
  const rank = ({ next, isHeld }: Card): number => {
    const speaker = speakers[next?.seat ?? -1];
    return 2 * Number(speaker?.onDemand === true && speaker.backend !== inUse) + Number(!isHeld);
  };
  const holders = board.filter(({ isHeld }) => isHeld);
  const chosen: NextStep[] = [];
  let room = plan.parallel - working.length;
  for (const card of board.toSorted((a, b) => rank(a) - rank(b))) {
    if (!card.next || (!card.isHeld && holders.some((holder) => shareFiles(card, holder)))) continue;
    if (card.next.seat !== null && room-- <= 0) continue;
    holders.push(card);
    chosen.push(card.next);
  }
  return chosen;
}

/** A task that names no files may touch any. Some file systems ignore case. */
function shareFiles({ task: one }: Card, { task: other }: Card): boolean {
  const within = (path: string, folder: string): boolean =>
    /^\.\/?$/.test(folder) || `${path}/`.toLowerCase().startsWith(`${folder.replace(/\/$/, '')}/`.toLowerCase());
  return (
    one.files.length * other.files.length === 0 ||
    one.files.some((a) => other.files.some((b) => within(a, b) || within(b, a)))
  );
}
