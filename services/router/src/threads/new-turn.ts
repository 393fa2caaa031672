import { randomUUID } from 'node:crypto';
import { currentRequestId, currentTraceParent } from '@orchestrator/common';
import { type Caller, callerKey } from '@orchestrator/proto';
import type { Prisma, Thread } from '../generated/client.ts';
import { openSteps } from '../runs/progress.ts';
import { agentsAfter, claimAfter, type RunWithSteps } from '../runs/run.store.ts';
import type { Plan } from '../strategies/plan.ts';
import { type Question, titleOf } from './question.ts';

export interface NewTurn {
  runId: string;
  notAfter: number;
  threadId: string | undefined;
  afterTurn?: number | undefined;
  question: Question;
  pin: string;
  model: string | undefined;
  plan: Plan;
  workspaceDir?: string | undefined;
  title?: string | undefined;
  fingerprint?: string | undefined;
}

export interface StoredTurn {
  thread: Thread;
  run: RunWithSteps;
}

type ThreadSoFar = Omit<Thread, 'pin' | 'model' | 'lastRunId' | 'updatedAt'>;

export function newThread({ question, title, plan }: NewTurn, caller: Caller): ThreadSoFar {
  return {
    id: randomUUID(),
    createdBy: callerKey(caller),
    title: title ?? titleOf(question.message),
    isChat: plan.kind === undefined,
    readPrivate: false,
    localOnly: false,
    keptLocal: false,
    workspaceDir: null,
    agents: [],
    turns: 0,
    activeRunId: null,
    createdAt: new Date(),
  };
}

/** The thread and the run as they stand once a turn is accepted. */
export function rowsFor(
  { runId, afterTurn, question, pin, model, plan, workspaceDir, fingerprint }: NewTurn,
  before: ThreadSoFar,
): StoredTurn {
  const now = Date.now();
  const steps = openSteps(runId, plan, [], { question: question.message, now, acceptedAt: now, quietMs: 0 });
  const thread: Thread = {
    ...before,
    pin,
    model: model ?? null,
    workspaceDir: workspaceDir ?? before.workspaceDir,
    localOnly: before.localOnly || question.localOnly,
    keptLocal: before.keptLocal || question.keptLocal === true,
    agents: agentsAfter(before, steps),
    turns: before.turns + 1,
    lastRunId: runId,
    activeRunId: before.activeRunId ?? runId,
    updatedAt: new Date(),
  };
  const run: RunWithSteps = {
    id: runId,
    threadId: thread.id,
    turn: thread.turns,
    afterTurn: afterTurn === before.turns ? null : (afterTurn ?? null),
    kind: plan.kind ?? 'chat',
    fingerprint: fingerprint ?? null,
    searchable: false,
    requestId: currentRequestId() ?? null,
    traceParent: currentTraceParent() ?? null,
    message: question.message,
    context: question.context,
    deviceOutput: question.deviceOutput,
    plan: plan as unknown as Prisma.JsonObject,
    stopRequested: false,
    resumes: 0,
    ...(thread.activeRunId === runId ? claimAfter(0) : { attempt: 0, holder: null, status: 'queued' }),
    createdAt: thread.updatedAt,
    steps,
  };
  return { thread, run };
}
