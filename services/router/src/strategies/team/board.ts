import { inDependencyOrder } from '@orchestrator/proto';
import type { Job, Step } from '../../generated/client.ts';
import { hasFailed, type Standing, underHalt } from '../outline.ts';
import type { TeamPlan } from '../plan.ts';
import { hasSucceeded, recentAmong, resultOf, turnAfter } from '../tries.ts';
import { soleTaskOf, type Task } from './task-list.ts';
import { type Verdict, verdictInWords } from './verdict.ts';

export interface Card extends Standing {
  task: Task;
  kind: 'plan' | 'work' | 'tests';
  /** Its steps that have succeeded. */
  done: Step[];
  /** It has begun and is not over, so its files are taken. */
  isHeld: boolean;
}

/** Every task of the run as it stands: the planning, the planned tasks, the user's revisions, and last the tests. */
export function boardOf(plan: TeamPlan, steps: readonly Step[], halt: string | undefined): Card[] {
  const byTask = Map.groupBy(steps, ({ task, job }) => (job === 'retry' || job === 'comment' ? null : task));
  const recentOf = recentAmong(steps);
  const cards = new Map<string, Card>();
  const add = (kind: Card['kind'], task: Task, since = 0): void => {
    const own = (byTask.get(task.id) ?? []).filter(({ position }) => position > since);
    const needed = task.needs.flatMap((id) => cards.get(id) ?? []);
    const card = cardOf(plan, { kind, task, own, needed, recent: recentOf(own, task.id) });
    cards.set(task.id, { ...card, ...underHalt(card, halt) });
  };
  const ownTask = (id: string, title: string, needs: string[], description = title): Task => ({
    id,
    title,
    description,
    needs,
    files: [],
    role: plan.coders[0]?.id ?? '',
  });

  const planning = plan.parts.map((_, index) => (index === 0 ? 'plan' : `plan-${String(index + 1)}`));
  for (const [index, id] of planning.entries())
    add(
      'plan',
      ownTask(
        id,
        planning.length > 1 ? `Plan part ${String(index + 1)}` : 'Plan the tasks',
        planning.slice(Math.max(index - 1, 0), index),
        plan.parts[index],
      ),
    );
  for (const task of inDependencyOrder(plannedTasks([...cards.values()])))
    add('work', { ...task, needs: task.needs.length > 0 ? task.needs : planning.slice(-1) });

  for (const { task, content } of steps.filter(({ job }) => job === 'comment'))
    add(
      'work',
      ownTask(task ?? '', content.split('\n')[1]?.slice(0, 100).toWellFormed() ?? 'Your comment', [], content),
    );

  // Tests of a half-built project would fail for what is still to come, so they run on the whole, and again if it changes.
  const lastWork = steps.findLast((step) => step.job === 'code' && step.task !== 'tests');
  const inner = new Set([...cards.values()].flatMap(({ needs }) => needs));
  const ends = [...cards.keys()].filter((id) => !inner.has(id));
  if (plan.testCommand !== '')
    add(
      'tests',
      ownTask('tests', 'Run the tests', ends, 'Make the tests pass. Mend the code, and a test only if it is wrong.'),
      lastWork?.position,
    );
  return [...cards.values()];
}

export function plannedTasks(cards: readonly Card[]): Task[] {
  return cards.flatMap(({ kind, done }) => (kind === 'plan' && resultOf<{ tasks: Task[] }>(done[0]).tasks) || []);
}

interface Facts {
  kind: Card['kind'];
  task: Task;
  own: Step[];
  needed: Card[];
  /** Those of its own that no retry has set aside. */
  recent: Step[];
}

function cardOf(plan: TeamPlan, { kind, task, own, needed, recent }: Facts): Card {
  const done = own.filter(hasSucceeded);
  const last = done.at(-1);
  const refusals = recent.filter((step) => resultOf<Verdict>(step).passed === false);
  const { findings = [] } = resultOf<Verdict>(done.findLast((step) => step.job !== 'code'));
  const reworks = Math.max(done.filter(({ job }) => job === 'code').length - Number(kind === 'work'), 0);
  const card = {
    id: task.id,
    title: task.title,
    needs: task.needs,
    files: task.files,
    kind,
    task,
    done,
    findings,
    reworks,
    isHeld: false,
  };

  const job = jobAfter(kind, done);
  if (!job) return { ...card, status: 'finished' };
  if (last && job === 'code' && refusals.length > plan.maxReworks) {
    const what = { test: 'The tests fail', review: 'Rejected' }[last.job as string] ?? 'A check failed';
    return {
      ...card,
      status: 'failed',
      reason: verdictInWords(
        { passed: false, findings },
        '',
        `${what} after ${String(reworks)} rework${reworks === 1 ? '' : 's'}`,
      ),
    };
  }
  const part = { plan: plan.planner, code: task.role, review: plan.reviewer }[job as string];
  const turn = turnAfter(
    recent.filter(({ position }) => position > (last?.position ?? 0)),
    plan,
    part,
  );
  if (turn.status !== 'pending')
    return { ...card, ...turn, isHeld: turn.status === 'running' || turn.status === 'waiting' };
  const blocker = needed.find(({ status }) => status === 'failed') ?? needed.find(hasFailed);
  if (blocker) {
    const status = kind === 'work' && blocker.status === 'failed' ? 'failed' : 'skipped';
    return {
      ...card,
      status,
      reason: `It needs ${blocker.id}, which ${blocker.status === 'failed' ? 'failed' : 'was not done'}.`,
    };
  }
  if (needed.some(({ status }) => status !== 'finished')) return { ...card, status: 'pending' };
  const sole =
    job === 'plan' && plan.parts.length === 1 && plan.coders.length === 1 && soleTaskOf(task.description, task.role);
  if (sole) {
    const note = 'It is about one file, so it is one task.';
    return {
      ...card,
      status: 'pending',
      next: { phase: 'control', job, task: task.id, content: note, note, result: JSON.stringify({ tasks: [sole] }) },
    };
  }
  const role = part ?? (job === 'test' ? 'tests' : 'check');
  return {
    ...card,
    status: 'pending',
    // Tasks that failed one after the other may share files, so a retry has each wait its turn again.
    isHeld: recent.length > 0,
    next: { phase: part ? 'task' : 'check', job, task: task.id, role, seat: turn.seat },
  };
}

/** Undefined once the task is done. */
function jobAfter(kind: Card['kind'], done: Step[]): Job | undefined {
  const last = done.at(-1);
  if (!last) return ({ plan: 'plan', work: 'code', tests: 'test' } as const)[kind];
  if (resultOf<Verdict>(last).passed === false) return 'code';
  switch (last.job) {
    case 'code':
      return 'inspect';
    case 'inspect':
      return kind === 'tests' ? 'test' : 'review';
    case 'test':
      return done.length > 1 ? 'review' : undefined;
    default:
      return undefined;
  }
}
