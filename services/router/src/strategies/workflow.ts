import type { Step } from '../generated/client.ts';
import { hasFailed, incompleteWarning, reportOn, type Standing, underHalt } from './outline.ts';
import type { Strategy, WorkflowNode, WorkflowPlan } from './plan.ts';
import { paragraphs } from '../prompts/paragraphs.ts';
import { hasSucceeded, mayEdit, quoted, recentAmong, speakersOf, turnAfter } from './tries.ts';

/** In characters, shared among the results that a step is handed. */
const handOverRoom = 48_000;
const reportRoom = 1_000_000;

interface NodeStanding extends Standing {
  node: WorkflowNode;
  answer?: Step | undefined;
}

/** Specialists in sequence, side by side, or as a graph, each handed the results of those before it. */
export const workflow: Strategy<WorkflowPlan> = {
  speakers: speakersOf,

  next(plan, steps, { halt }) {
    const standings = standingsOf(plan, steps, halt);
    const ready = standings.flatMap(({ next }) => next ?? []);
    return ready.length > 0 ? ready : reportOn(standings, steps, halt, () => merged(standings));
  },

  instructions(plan, step, steps) {
    const { task } = plan.nodes.find(({ id }) => id === step.task) ?? {};
    const handed = handOver(plan, step, steps);
    const comments = steps.filter((other) => other.job === 'comment' && other.task === step.task);
    return paragraphs(
      handed && `Other specialists have worked on this before you:\n\n${handed}`,
      task && `Your part: ${task}`,
      comments.length > 0 && 'You have done that, and your changes are in the files.',
      ...comments.map(({ content }) => content),
    );
  },

  graph: {
    tasks: standingsOf,
    brief: () => ({}),
    chore(plan, step, steps) {
      if (step.phase === 'report')
        return { kind: 'offer', warning: incompleteWarning(standingsOf(plan, steps, 'It was not reached.')) };
      const { gate, task } = plan.nodes.find(({ id }) => id === step.task) ?? {};
      if (!gate || step.phase !== 'gate') return undefined;
      const records = gate === 'record';
      const question = task ?? (records ? 'Carry this out, and report what happened.' : 'Go on with these results?');
      return {
        kind: 'gate',
        work: steps,
        records,
        question,
        results: merged(inputsOf(plan, step, steps), handOverRoom),
      };
    },
    revise({ nodes, cast }, steps, comment) {
      const worked = nodes.filter(({ id, specialist }) => specialist && steps.some(({ task }) => task === id));
      const editor = worked.findLast((node) => cast[partOf(node)]?.some(mayEdit)) ?? worked.at(-1);
      return { phase: 'control', job: 'comment', role: 'comment', task: editor?.id ?? null, content: comment };
    },
  },
};

export function partOf({ specialist = '', backend }: Pick<WorkflowNode, 'specialist' | 'backend'>): string {
  return backend ? `${specialist} on ${backend}` : specialist;
}

function standingsOf(plan: WorkflowPlan, steps: readonly Step[], halt: string | undefined): NodeStanding[] {
  const byTask = Map.groupBy(steps, ({ task, job }) => (job ? null : task));
  const comments = steps.filter(({ job }) => job === 'comment');
  const recentOf = recentAmong(steps);
  const standings = new Map<string, NodeStanding>();
  for (const node of plan.nodes) {
    const needed = node.needs.flatMap((id) => standings.get(id) ?? []);
    // What it said before a comment, or before a newer result that it needs, no longer stands.
    const since = Math.max(
      comments.findLast(({ task }) => task === node.id)?.position ?? 0,
      ...needed.map(({ answer }) => answer?.position ?? 0),
    );
    const own = (byTask.get(node.id) ?? []).filter(({ position }) => position > since);
    const answer = own.findLast(hasSucceeded);
    const standing = answer ? { status: 'finished' as const } : progressOf(plan, node, needed, recentOf(own, node.id));
    const task = { id: node.id, title: node.task ?? node.specialist ?? `${node.gate ?? ''} gate`, needs: node.needs };
    standings.set(node.id, { ...underHalt({ ...task, ...standing }, halt), node, answer });
  }
  return [...standings.values()];
}

function progressOf(
  plan: WorkflowPlan,
  node: WorkflowNode,
  needed: NodeStanding[],
  tries: Step[],
): Pick<Standing, 'status' | 'reason' | 'next'> {
  const turn = turnAfter(tries, plan, node.gate ? undefined : partOf(node));
  if (turn.status !== 'pending') return turn;
  // A gate that was not passed holds, whatever is done about errors.
  const blocker = needed.find(
    (need) => hasFailed(need) && (plan.stopOnError || need.node.gate || need.status === 'skipped'),
  );
  if (blocker) return { status: 'skipped', reason: `It needs ${blocker.id}, which did not finish.` };
  if (needed.some((need) => need.status !== 'finished' && !hasFailed(need))) return { status: 'pending' };
  const role = node.specialist ?? 'gate';
  return { status: 'pending', next: { phase: node.gate ? 'gate' : 'task', task: node.id, role, seat: turn.seat } };
}

/** A gate passes on what it was given. */
function inputsOf(plan: WorkflowPlan, { task }: Step, steps: readonly Step[]): NodeStanding[] {
  const standings = standingsOf(plan, steps, undefined);
  const wanted = new Set([task]);
  for (const { id, needs, node } of standings.toReversed())
    if (wanted.has(id) && (id === task || node.gate || plan.inSequence)) for (const need of needs) wanted.add(need);
  return standings.filter(({ id }) => id !== task && wanted.has(id));
}

function handOver(plan: WorkflowPlan, step: Step, steps: readonly Step[]): string {
  const inputs = inputsOf(plan, step, steps);
  return inputs.map((input) => quoted('result', textOf(input), handOverRoom / inputs.length, input.id)).join('\n\n');
}

function textOf({ answer, status, reason = '' }: NodeStanding): string {
  if (!answer) return `${status === 'failed' ? 'Failed' : 'Not done'}. ${reason}`;
  const cut = answer.finishReason === 'length' && '[Cut short at its token limit.]';
  return [answer.content.trim() || '[It gave no text.]', cut, answer.note].filter(Boolean).join('\n\n');
}

function merged(standings: NodeStanding[], room = reportRoom): string {
  return standings
    .map((standing) => {
      const { id, answer } = standing;
      const text = textOf(standing);
      const share = Math.floor(room / standings.length);
      const shown = text.length > share ? `${text.slice(0, share).toWellFormed()}\n\n[The rest is in its step.]` : text;
      return `## ${id}${answer?.backend ? ` (${answer.nickname ?? answer.backend})` : ''}\n\n${shown}`;
    })
    .join('\n\n');
}
