import { type Activity, isUnderWay, limits, type RunStatus } from '@orchestrator/proto';

import type { Step } from '../generated/client.ts';
import { strategyOf } from '../strategies/index.ts';
import type { NextStep, Plan, Situation } from '../strategies/plan.ts';
import { isPaused } from '../strategies/tries.ts';
import { changesFiles } from '../tools/files.ts';
import { spoken } from './lineage.ts';

/** The steps that a graph keeps back for its report, and for the lines about its approvals. */
const roomForReport = 20;

/** How many more steps a graph's tasks may take, the lines about their approvals included. */
export function roomForTasks(steps: readonly Step[]): number {
  return limits.stepsPerRun - roomForReport - steps.length;
}

export function hasEnded(status: RunStatus): boolean {
  return !isUnderWay({ status });
}

export function isOpenStep({ status }: Step): boolean {
  return status === 'open';
}

export function blankStep(runId: string, position: number, now: number): Step {
  return {
    runId,
    position,
    phase: 'control',
    status: 'open',
    content: '',
    createdAt: new Date(now),
    ...{ seat: null, round: null, backend: null, model: null, nickname: null },
    ...{ reasoning: null, finishReason: null, error: null, nextStep: null, note: null, activity: null },
    ...{
      promptTokens: null,
      completionTokens: null,
      durationMs: null,
      firstTokenMs: null,
      omittedTurns: null,
      contextUsed: null,
      contextTokens: null,
      deviceOutputCut: null,
    },
    ...{ task: null, job: null, role: null, result: null, lapsed: false, turns: null },
    ...{ approvalId: null, request: null, lineage: null, resume: null, agentId: null },
  };
}

export function openSteps(runId: string, plan: Plan, steps: readonly Step[], situation: Situation): Step[] {
  const strategy = strategyOf(plan);
  const speakers = strategy.speakers?.(plan) ?? [];
  return nextSteps(plan, steps, situation).map((next, index) => {
    const { backend = null, model = null, nickname = null, specialist: role = null } = speakers[next.seat ?? -1] ?? {};
    return { ...blankStep(runId, steps.length + index + 1, situation.now), backend, model, nickname, role, ...next };
  });
}

function nextSteps(plan: Plan, steps: readonly Step[], situation: Situation): NextStep[] {
  const strategy = strategyOf(plan);
  const announced = new Set(steps.flatMap(({ phase, approvalId }) => (phase === 'approval' ? approvalId : [])));
  const lines = steps
    .filter(({ approvalId }) => approvalId && !announced.has(approvalId))
    .filter(({ phase }, index) => !strategy.graph || phase === 'report' || index < roomForTasks(steps))
    .map(({ phase, approvalId, request }): NextStep => ({
      phase: 'approval',
      approvalId,
      content: `${phase === 'gate' ? 'Waiting at the gate' : 'Waiting for Approve:'} ${request ?? ''}`,
    }));
  if (!strategy.graph)
    return lines.length > 0 || steps.at(-1)?.phase === 'approval'
      ? lines
      : strategy.next(plan, spoken(steps), situation);
  const room = roomForTasks(steps) - lines.length;
  const halt = situation.halt ?? (room <= 0 ? `The run has used its ${String(limits.stepsPerRun)} steps.` : undefined);
  return [...lines, ...strategy.next(plan, spoken(steps), { ...situation, halt }).slice(0, Math.max(room, 1))];
}

/** The step that offers what a model had changed before it failed or was stopped, if it had. */
export function unofferedChanges(steps: readonly Step[], now: number): Step[] {
  const last = steps.at(-1);
  const answer = spoken(steps).at(-1);
  // The line about a decision has a `request`. One that asks for a decision has none.
  const offered = last?.phase === 'approval' && last.request === null;
  const brokeOff = answer?.status === 'error' || ['stopped', 'skipped', 'paused'].includes(answer?.finishReason ?? '');
  const hasEdited = ({ activity }: Step): boolean =>
    (JSON.parse(activity ?? '[]') as Activity[]).some(({ tool, status }) => status === 'done' && changesFiles(tool));
  if (!last || !brokeOff || offered || !steps.some(hasEdited)) return [];
  return [{ ...blankStep(last.runId, last.position + 1, now), phase: 'approval' }];
}

export interface Progress {
  /** Open steps that the strategy has given up on, as they end. */
  skipped: Step[];
  opened: Step[];
  status: RunStatus;
}

/** What follows, given all steps as they now stand. The open ones hold their text so far. */
export function progressAfter(
  runId: string,
  plan: Plan,
  steps: readonly Step[],
  situation: Situation,
  stopping: boolean,
): Progress {
  if (strategyOf(plan).graph) return graphProgress(runId, plan, steps, situation, stopping);
  const open = steps.filter(isOpenStep);
  const awaited =
    open.length > 0 && open.every(({ backend, finishReason }) => backend !== null && finishReason === null);
  const note = awaited && !stopping ? strategyOf(plan).reasonToSkip?.(plan, spoken(steps), situation) : undefined;
  if (open.length > 0 && !note) return { skipped: [], opened: [], status: 'running' };
  if (stopping) {
    const opened = unofferedChanges(steps, situation.now);
    return { skipped: [], opened, status: opened.length > 0 ? 'running' : 'cancelled' };
  }

  const skipped = open.map((step): Step => ({
    ...step,
    status: 'finished',
    finishReason: 'skipped',
    note: note ?? null,
  }));
  const ended = withChanges(steps, skipped);
  const next = openSteps(runId, plan, ended, situation);
  const opened = next.length > 0 ? next : unofferedChanges(ended, situation.now);
  if (steps.length + opened.length > limits.stepsPerRun) return { skipped, opened: [], status: 'error' };
  if (opened.length > 0) return { skipped, opened, status: 'running' };
  const last = spoken(steps).at(-1);
  return {
    skipped,
    opened,
    status: last?.status === 'error' ? 'error' : last?.finishReason === 'paused' ? 'waiting' : 'finished',
  };
}

/** A stop only halts a graph, which then writes its report. */
function graphProgress(
  runId: string,
  plan: Plan,
  steps: readonly Step[],
  situation: Situation,
  stopping: boolean,
): Progress {
  const opened = openSteps(runId, plan, steps, stopping ? { ...situation, halt: 'The run was cancelled.' } : situation);
  const last = spoken(steps).at(-1);
  const status = ((): RunStatus => {
    if (opened.length > 0 || steps.some(isOpenStep)) return 'running';
    if (last?.phase !== 'report' && spoken(steps).some(isPaused)) return 'waiting';
    if (!last?.note && !last?.error) return 'finished';
    return stopping ? 'cancelled' : 'error';
  })();
  return { skipped: [], opened, status };
}

export function withChanges(steps: readonly Step[], changed: readonly Step[]): Step[] {
  return steps.map((step) => changed.find(({ position }) => position === step.position) ?? step);
}
