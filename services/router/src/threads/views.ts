import type { Activity, FinishReason, Message, StreamEvent, ThreadSummary } from '@orchestrator/proto';
import type { Run, Step, Thread } from '../generated/client.ts';

import { lineageOf } from '../runs/lineage.ts';
import { hasEnded } from '../runs/progress.ts';
import { planOf } from '../runs/run.store.ts';

import type { Plan } from '../strategies/plan.ts';

const chips: Partial<Record<FinishReason, string>> = {
  length: 'Cut short: the model reached its token limit',
  filtered: "Cut short by the provider's content filter",
  stopped: 'Stopped',
  paused: 'Asked for approval',
};

export function summaryOf(thread: Thread): ThreadSummary {
  const { id, title, pin, localOnly, lastRunId } = thread;
  const agents = thread.agents as string[];
  return {
    id,
    title,
    pin,
    model: thread.model ?? undefined,
    agents,
    workspaceDir: thread.workspaceDir ?? undefined,
    busy: thread.activeRunId !== null,
    localOnly,
    isChat: thread.isChat,
    fromGuest: thread.createdBy.startsWith('guest:'),
    fromClient: thread.createdBy.startsWith('client:'),
    lastRunId,
    lastBackend: agents.at(-1),
    createdAt: thread.createdAt.getTime(),
    updatedAt: thread.updatedAt.getTime(),
  };
}

export function userMessage(run: Run): Message {
  const { id, turn, message, deviceOutput, createdAt } = run;
  const { late, grantable, attachments } = planOf(run);
  return {
    id: `${id}.0`,
    runId: id,
    turn,
    afterTurn: run.afterTurn ?? undefined,
    attachments,
    position: 0,
    role: 'user',
    status: 'finished',
    content: message,
    fromLate: late && true,
    hasExtraContext: (run.context !== null && !attachments) || undefined,
    suggestedAction: grantable
      ? { label: `Grant ${grantable}`, action: 'add_allowed_dir', payload: { path: grantable } }
      : undefined,
    deviceOutput: deviceOutput ?? undefined,
    createdAt: createdAt.getTime(),
  };
}

/** `waitingFor` names the wait of a step that is still open. */
export function stepMessage(run: Run, step: Step, waitingFor?: Message['thinkingPhase']): Message {
  const createdAt = step.createdAt.getTime();
  const plan = planOf(run);
  const message = {
    id: `${run.id}.${String(step.position)}`,
    runId: run.id,
    turn: run.turn,
    position: step.position,
    lineage: lineageOf(step),
    role: 'assistant',
    speaker: step.backend ?? 'orchestrator',
    label: step.model ?? 'Orchestrator',
    nickname: step.nickname ?? undefined,
    phase: step.phase,
    round: step.round ?? undefined,
    stance: step.phase === 'debate' && 'seats' in plan ? plan.seats[step.seat ?? 0]?.stance : undefined,
    routeReason: reasonFor(plan, step),
    approvalId: step.phase === 'approval' ? (step.approvalId ?? undefined) : undefined,
    content: step.content,
    attempt: run.attempt,
    createdAt,
  } as const;
  if (step.status === 'open')
    return { ...message, status: 'thinking', thinkingPhase: waitingFor, thinkingStartedAt: createdAt };
  return {
    ...message,
    // Part of an answer must not pass for a whole one.
    status: step.finishReason === 'skipped' ? 'error' : step.status,
    reasoning: step.reasoning ?? undefined,
    activity: step.activity ? (JSON.parse(step.activity) as Activity[]) : undefined,
    finishReason: step.finishReason ?? undefined,
    chip: chipOf(step),
    note: step.finishReason === 'skipped' ? undefined : (step.note ?? undefined),
    error: step.error ?? undefined,
    nextStep: step.nextStep ?? undefined,
    promptTokens: step.promptTokens ?? undefined,
    completionTokens: step.completionTokens ?? undefined,
    durationMs: step.durationMs ?? undefined,
    firstTokenMs: step.firstTokenMs ?? undefined,
    tokensPerSecond: paceOf(step),
    contextUsed: step.contextUsed ?? undefined,
    contextTokens: step.contextTokens ?? undefined,
    omittedTurns: step.omittedTurns ?? undefined,
    deviceOutputCut: step.deviceOutputCut ?? undefined,
  };
}

/** What readers are told when these steps have ended, and perhaps their run with them. */
export function eventsOnEnd(thread: Thread, run: Run, steps: Step[]): StreamEvent[] {
  const messages = steps.map((step): StreamEvent => ({
    type: 'message.changed',
    threadId: thread.id,
    message: stepMessage(run, step),
  }));
  if (!hasEnded(run.status)) return messages;
  return [
    ...messages,
    { type: 'thread.changed', thread: summaryOf(thread) },
    { type: 'run.ended', runId: run.id, status: run.status },
  ];
}

function reasonFor(plan: Plan, { seat, phase, lineage }: Step): string | undefined {
  if (phase === 'approval' || lineage !== null) return undefined;
  return plan.strategy === 'single' && seat ? `${plan.speaker.backend} failed, so its fallback answered.` : plan.reason;
}

/** Of a reply that came in one piece, only the whole time is known. */
function paceOf({ completionTokens, durationMs, firstTokenMs, activity }: Step): number | undefined {
  if (activity || !completionTokens || !durationMs) return undefined;
  const streamed = firstTokenMs !== null && durationMs > firstTokenMs;
  const perMs = streamed ? (completionTokens - 1) / (durationMs - firstTokenMs) : completionTokens / durationMs;
  return Math.round(perMs * 10_000) / 10;
}

function chipOf({ finishReason, content, reasoning, note, activity }: Step): string | undefined {
  if (finishReason === 'skipped') return note ?? undefined;
  if (finishReason === 'length' && activity && note) return undefined;
  if (finishReason === 'length' && !content && reasoning) return 'The model spent all its tokens on reasoning';
  if (finishReason === 'complete' && !content.trim() && !activity) return 'The model gave an empty answer';
  return finishReason ? chips[finishReason] : undefined;
}
