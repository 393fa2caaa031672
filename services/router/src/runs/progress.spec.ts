import { expect, test } from '@jest/globals';
import { limits, type RunStatus, type Settlement } from '@orchestrator/proto';
import * as fc from 'fast-check';
import type { Step } from '../generated/client.ts';
import type { TeamPlan, WorkflowPlan } from '../strategies/plan.ts';
import type { Task } from '../strategies/team/task-list.ts';
import { hasSucceeded, isPaused, retriedAt } from '../strategies/tries.ts';
import { spoken } from './lineage.ts';
import { isOpenStep, progressAfter, withChanges } from './progress.ts';
import { retried, retryRefusal } from './retry.ts';
import { type Addition, settled } from './settlement.ts';
import { tasksOf } from '../records/views.ts';

/** In percent, of each step or of each move. */
interface Odds {
  failure: number;
  refusal: number;
  pause: number;
  halt: number;
}

/** Plays the executor, the models and the user for one run, with no I/O. */
class Game {
  steps: Step[] = [];
  status: RunStatus = 'running';
  private stopping = false;
  private halt: string | undefined;
  private readonly decided = new Set<string>();

  constructor(
    readonly plan: TeamPlan | WorkflowPlan,
    private readonly planned: Task[],
    private readonly odds: Odds,
    private readonly draw: (below: number) => number,
    private readonly onBegin: (step: Step, game: Game) => void,
  ) {}

  get run() {
    return { id: 'run', status: this.status, steps: this.steps };
  }

  get tasks() {
    return tasksOf({ ...this.run, plan: this.plan } as unknown as Parameters<typeof tasksOf>[0]);
  }

  play() {
    this.advance([]);
    for (let round = 0; round < 3; round++) {
      for (let moves = 0; this.status === 'running' || this.status === 'waiting'; moves++) {
        if (moves > 3 * limits.stepsPerRun) throw new Error('It does not end.');
        this.move();
      }
      this.checkEnd();
      const failed = this.tasks.filter(({ status }) => status !== 'finished').map(({ id }) => id);
      if (this.plan.strategy === 'team' && this.chance(30)) this.decide(spoken(this.steps).at(-1)!, { reply: 'More' });
      else if (retryRefusal(this.run, this.plan)) return;
      else this.extend(retried(this.run, this.plan, failed[this.draw(2 * failed.length + 1)]));
    }
  }

  private checkEnd() {
    const statuses = new Set(this.tasks.map(({ status }) => status));
    expect(spoken(this.steps).at(-1)).toMatchObject({ phase: 'report', content: expect.stringMatching(/./) });
    expect(this.steps.filter(isOpenStep)).toEqual([]);
    expect(['finished', 'failed', 'skipped']).toEqual(expect.arrayContaining([...statuses]));
    expect(this.status === 'finished').toBe(statuses.size === 1 && statuses.has('finished'));
  }

  private checkAlone(step: Step) {
    const others = spoken([...this.steps, step]).slice(0, -1);
    expect(others.filter((other) => other.task === step.task && isUnderWay(other, this))).toEqual([]);
  }

  private chance(percent: number) {
    return this.draw(100) < percent;
  }

  private move() {
    const open = this.steps.filter(isOpenStep);
    const asking = spoken(this.steps).filter((step) => isPaused(step) && !this.decided.has(step.approvalId!));
    const step = [...open, ...asking][this.draw(open.length + asking.length)];
    if (!step) throw new Error(`It is ${this.status}, with nothing to wait for.`);
    const halts = this.chance(this.odds.halt);
    if (halts && this.status === 'waiting') this.decide(step, {});
    else if (halts && this.chance(50)) this.stopping = true;
    else if (halts) this.halt = 'The budget is spent.';
    else if (isOpenStep(step)) this.advance([{ ...step, status: 'finished', ...this.endingOf(step) }]);
    else this.decide(step, { reply: 'Decided' });
  }

  private endingOf({ phase, job, content, backend, position }: Step): Partial<Step> {
    const { failure, pause, refusal } = this.odds;
    const complete = (result?: object) => ({ finishReason: 'complete' as const, result: JSON.stringify(result ?? {}) });
    const request = { approvalId: `approval-${position}`, request: 'Do it' };
    if (content) return { finishReason: 'complete', ...(phase === 'report' && request) };
    if (this.stopping && this.chance(80)) return { finishReason: 'stopped' };
    if (this.chance(failure) || (this.halt && backend))
      return { status: 'error', error: 'No.', lapsed: this.chance(50) };
    if (job === 'plan') return complete({ tasks: this.planned });
    if (job !== 'inspect' && job !== 'review' && this.chance(pause)) return { finishReason: 'paused', ...request };
    return complete(job && job !== 'code' ? { passed: !this.chance(refusal), findings: [] } : undefined);
  }

  private decide({ approvalId }: Step, decision: Pick<Settlement, 'reply'>) {
    this.decided.add(approvalId!);
    const settlement = { runId: 'run', approvalId, event: 'decided', outcome: 'Decided.', ...decision } as Settlement;
    const addition = settled(this.run, this.plan, settlement);
    if (!addition) return;
    for (const step of addition.added.filter(({ lineage }) => lineage)) this.checkAlone(step);
    if (this.status === 'running') this.steps = [...this.steps, ...addition.added];
    else this.extend(addition);
  }

  private extend({ added, status, stopRequested }: Addition) {
    this.steps = [...this.steps, ...added];
    this.status = status === 'queued' ? 'running' : status;
    this.stopping = stopRequested ?? false;
    if (added.some(({ job }) => job === 'retry')) this.halt = undefined;
  }

  private advance(ended: Step[]) {
    const situation = { question: 'Go', now: 0, acceptedAt: 0, quietMs: 0, halt: this.halt };
    this.steps = withChanges(this.steps, ended);
    const { opened, status } = progressAfter('run', this.plan, this.steps, situation, this.stopping);
    this.status = status;
    for (const step of opened) {
      if (step.task) {
        expect([this.stopping, this.halt]).toEqual([false, undefined]);
        this.checkAlone(step);
        this.onBegin(step, this);
      }
      this.steps = [...this.steps, step];
    }
  }
}

/** A step that was still waiting when the run wrote its report waits no more. */
function isUnderWay(step: Step, { steps }: Game) {
  return isOpenStep(step) || (isPaused(step) && !steps.slice(step.position).some(({ phase }) => phase === 'report'));
}

const odds = fc.record({
  failure: fc.constantFrom(0, 5, 30),
  refusal: fc.constantFrom(0, 20, 60),
  pause: fc.constantFrom(0, 30),
  halt: fc.constantFrom(0, 3, 10),
});
const dice = fc.array(fc.noBias(fc.nat()), { minLength: 499, maxLength: 499 }).map((numbers) => () => {
  let next = 0;
  return (below: number) => numbers[next++ % numbers.length]! % below;
});
const chain = (name: string, onDemand: boolean) =>
  ['first', 'fallback', 'stronger'].map((kind) => ({
    backend: `${name}-${kind}`,
    model: 'm',
    escalation: kind === 'stronger',
    onDemand,
  }));
/** Each may need those before it. */
const graphs = (minLength: number, maxLength: number) =>
  fc
    .array(fc.array(fc.nat(), { maxLength: 2 }), { minLength, maxLength })
    .map((all) => all.map((needs, n) => ({ id: `t${n}`, needs: n === 0 ? [] : needs.map((need) => `t${need % n}`) })));

/** The spellings in a row name the same file, or a folder that holds it. */
const overlapping = [
  ['a.js', 'A.js', '.'],
  ['src', 'src/', 'src/b.js', '.'],
  ['c.js', '.'],
  ['src.js', '.'],
];
const paths = fc.array(fc.constantFrom(...overlapping.flat()), { minLength: 1, maxLength: 2 });

function teams(minTasks: number, maxTasks: number) {
  return fc
    .record({
      graph: graphs(minTasks, maxTasks),
      files: fc.array(paths, { minLength: maxTasks, maxLength: maxTasks }),
      maxReworks: fc.nat(2),
      parallel: fc.integer({ min: 1, max: 4 }),
      testCommand: fc.constantFrom('', 'npm test'),
      onDemand: fc.boolean(),
    })
    .map(({ graph, files, onDemand, ...settings }) => ({
      tasks: graph.map((node, n) => ({ ...node, title: '', description: '', role: 'coder', files: files[n]! })),
      plan: {
        ...{ strategy: 'team', kind: 'team', title: 'Work', parts: ['Work'], gitTrail: false, ...settings },
        ...{ planner: 'planner', coders: [{ id: 'coder', description: '' }], reviewer: 'reviewer' },
        cast: Object.fromEntries(['planner', 'coder', 'reviewer'].map((part) => [part, chain(part, onDemand)])),
      } satisfies TeamPlan,
    }));
}

function teamRules(tasks: Task[], { maxReworks, parallel }: TeamPlan) {
  return (step: Step, game: Game) => {
    const steps = spoken(game.steps);
    const stepsOf = (id: string) => steps.filter(({ task, job }) => task === id && job !== 'retry');
    const isApproved = (id: string) =>
      stepsOf(id).some(({ job, result }) => job === 'review' && result?.includes('"passed":true'));
    const working = steps.filter((other) => isOpenStep(other) && other.backend && !other.resume);
    if (step.backend) expect(working.length).toBeLessThan(parallel);
    if (step.job === 'test') expect(tasks.filter(({ id }) => !isApproved(id))).toEqual([]);
    const task = tasks.find(({ id }) => id === step.task);
    if (!task) return;

    expect([isApproved(task.id), task.needs.filter((need) => !isApproved(need))]).toEqual([false, []]);
    const coded = stepsOf(task.id).filter((one) => one.job === 'code' && hasSucceeded(one));
    const sinceRetry = coded.filter(({ position }) => position > retriedAt(steps, task.id));
    if (step.job === 'code') expect(sinceRetry.length).toBeLessThanOrEqual(maxReworks);

    const standing = new Map(game.tasks.map(({ id, status }) => [id, status]));
    const hasBegun = (id: string) =>
      stepsOf(id).some((one) => one.position > retriedAt(steps, id) && (!isPaused(one) || isUnderWay(one, game)));
    const rivals = tasks.filter(
      ({ id, files }) =>
        id !== task.id &&
        hasBegun(id) &&
        ['pending', 'running', 'waiting'].includes(standing.get(id)!) &&
        overlapping.some((row) => [files, task.files].every((some) => some.some((path) => row.includes(path)))),
    );
    expect(rivals).toEqual([]);
  };
}

test('a team always ends with a report, bounds rework, and keeps to needs and files', async () => {
  const property = fc.property(teams(1, 6), odds, dice, ({ plan, tasks }, chances, die) => {
    new Game(plan, tasks, chances, die(), teamRules(tasks, plan)).play();
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a team that would go on for ever reports within the limit of steps', async () => {
  const property = fc.property(teams(60, 60), dice, ({ plan: usual, tasks }, die) => {
    const plan = { ...usual, maxReworks: 1000 };
    const game = new Game(plan, tasks, { failure: 0, refusal: 70, pause: 30, halt: 0 }, die(), teamRules(tasks, plan));
    game.play();
    expect(spoken(game.steps).findLast(({ phase }) => phase === 'report')!.note).toContain('has used its 500 steps');
    expect(game.steps.length).toBeLessThanOrEqual(limits.stepsPerRun);
  });
  await fc.assert(property, { seed: 1, numRuns: 3 });
});

function workflows(minNodes: number, maxNodes: number) {
  return fc
    .tuple(graphs(minNodes, maxNodes), fc.boolean(), fc.nat())
    .map(([graph, stopOnError, offset]): WorkflowPlan => ({
      ...{ strategy: 'workflow', kind: 'workflow', workflow: 'w', inSequence: false, stopOnError },
      nodes: graph.map((node, n) => ({
        ...node,
        ...((n + offset) % 4 ? { specialist: 'part' } : { gate: 'approve' }),
      })),
      cast: { part: chain('part', false) },
    }));
}

function workflowRules({ nodes, stopOnError }: WorkflowPlan) {
  return ({ task }: Step, game: Game) => {
    const done = new Map(
      spoken(game.steps)
        .filter((step) => !step.job && hasSucceeded(step))
        .map((step) => [step.task, step.position]),
    );
    const { needs } = nodes.find(({ id }) => id === task)!;
    const mayLack = (need: string) =>
      !stopOnError &&
      !nodes.find(({ id }) => id === need)!.gate &&
      game.tasks.find(({ id }) => id === need)!.status === 'failed';
    const stands = done.has(task) && needs.every((need) => (done.get(need) ?? 0) < done.get(task)!);
    expect([stands, needs.filter((need) => !done.has(need) && !mayLack(need))]).toEqual([false, []]);
  };
}

test('a workflow always ends with a report, and starts a step only after what it needs, and again only for a newer result', async () => {
  const property = fc.property(workflows(1, 8), odds, dice, (plan, chances, die) => {
    new Game(plan, [], chances, die(), workflowRules(plan)).play();
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('the largest workflow reports within the limit of steps, however often it waits', async () => {
  const property = fc.property(workflows(200, 200), dice, (plan, die) => {
    const game = new Game(plan, [], { failure: 0, refusal: 0, pause: 60, halt: 0 }, die(), workflowRules(plan));
    game.play();
    expect(spoken(game.steps).at(-1)!.note).toContain('has used its 500 steps');
    expect(game.steps.length).toBeLessThanOrEqual(limits.stepsPerRun);
  });
  await fc.assert(property, { seed: 1, numRuns: 3 });
});
