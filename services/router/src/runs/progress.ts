import { limits, type RunStatus } from '@orchestrator/proto';
import type { Step } from '../generated/client.ts';
import { nextSteps, type Plan } from './strategies.ts';

export function hasEnded(status: RunStatus): boolean {
  return status !== 'queued' && status !== 'running';
}

export function openSteps(runId: string, plan: Plan, steps: readonly Step[]): Step[] {
  return nextSteps(plan, steps).map((next, index) => ({
    runId,
    position: steps.length + index + 1,
    status: 'open',
    backend: null,
    model: null,
    content: '',
    reasoning: null,
    finishReason: null,
    error: null,
    nextStep: null,
    promptTokens: null,
    completionTokens: null,
    durationMs: null,
    omittedTurns: null,
    createdAt: new Date(),
    ...next,
    nickname: ('backend' in next ? next.nickname : undefined) ?? null,
  }));
}

export interface Progress {
  opened: Step[];
  status: RunStatus;
}

/** What follows a step's end, given all steps as they now stand. */
export function progressAfter(runId: string, plan: Plan, steps: readonly Step[], stopping: boolean): Progress {
  const wanted = stopping ? [] : openSteps(runId, plan, steps);
  const overLimit = steps.length + wanted.length > limits.stepsPerRun;
  const opened = overLimit ? [] : wanted;
  if (opened.length > 0 || steps.some(({ status }) => status === 'open')) return { opened, status: 'running' };
  if (stopping) return { opened, status: 'cancelled' };
  return { opened, status: overLimit || steps.at(-1)?.status === 'error' ? 'error' : 'finished' };
}
