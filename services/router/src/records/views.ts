import {
  callerFrom,
  type Run,
  type RunDetail,
  type RunStep,
  type RunTask,
  type StepDetail,
  textOf,
} from '@orchestrator/proto';
import type { Exchange } from '../agent/transcript.ts';
import type { Step } from '../generated/client.ts';
import { strategyOf } from '../strategies/index.ts';
import type { Report } from '../strategies/outline.ts';
import { failureOf, resultOf } from '../strategies/tries.ts';
import { endOf, tokensOf, workingMs } from '../runs/budget.ts';
import type { PastTurn } from '../prompts/conversation.ts';
import { stepView } from '../runs/journal.ts';
import { lineageOf, spoken } from '../runs/lineage.ts';
import { hasEnded } from '../runs/progress.ts';
import type { WholeRun } from './run-records.ts';
import { planOf } from '../runs/run.store.ts';
import { retryRefusal, wasDiscarded } from '../runs/retry.ts';

const historyTurns = 50;

export function runView(run: WholeRun): Run {
  const { id, kind, thread, status, steps } = run;
  const plan = planOf(run);
  const last = spoken(steps).at(-1);
  const asked = steps.findLast(({ backend }) => backend);
  const isAnswer =
    last && last.job === null && last.phase !== 'task' && last.phase !== 'gate' && last.phase !== 'debate';
  const starter = callerFrom(thread.createdBy);
  const now = Date.now();
  return {
    id,
    kind,
    title: plan.follows?.title ?? thread.title,
    follows: plan.follows?.runId,
    startedBy:
      starter.role === 'guest' ? `a guest at ${starter.address}` : starter.role === 'client' ? 'a client' : undefined,
    discarded: wasDiscarded(steps) || undefined,
    threadId: thread.id,
    // To a program, being told that no model could answer is a failure.
    status: plan.strategy === 'notice' ? 'error' : status,
    specialist: plan.strategy === 'single' ? plan.speaker.specialist : undefined,
    backend: asked?.backend ?? undefined,
    workflowId: plan.strategy === 'workflow' ? plan.workflow : undefined,
    text: isAnswer ? last.content : '',
    error:
      status === 'error' && last
        ? last.error
          ? failureOf(last)
          : (last.note ?? undefined)
        : plan.strategy === 'notice'
          ? plan.reason
          : undefined,
    note: last?.phase === 'single' ? (last.note ?? undefined) : undefined,
    agentId: asked?.agentId ?? undefined,
    cwd: plan.folder,
    localOnly: thread.localOnly,
    tokens: steps.reduce((sum, step) => sum + tokensOf(step), 0),
    durationMs: workingMs(
      steps.map((step) => (step.status === 'open' ? { ...step, durationMs: now - step.createdAt.getTime() } : step)),
    ),
    createdAt: run.createdAt.toISOString(),
    updatedAt: new Date(Math.max(...steps.map(endOf), run.createdAt.getTime())).toISOString(),
  };
}

const asRunStatus = {
  running: 'running',
  waiting: 'waiting',
  finished: 'finished',
  failed: 'error',
  stopped: 'cancelled',
} as const;

/** One step in the shape of a run, as clients expect of a workflow's. */
export function partView(run: WholeRun, step: Step): Run {
  const plan = planOf(run);
  const alone = runView({
    ...run,
    status: asRunStatus[stepView(step).status],
    createdAt: step.createdAt,
    steps: [step],
  });
  return {
    ...alone,
    id: `${run.id}.${String(step.position)}`,
    specialist: step.role ?? undefined,
    stepIndex: plan.strategy === 'workflow' ? plan.nodes.findIndex(({ id }) => id === step.task) : undefined,
    text: step.content,
  };
}

export function tasksOf(run: WholeRun): RunTask[] {
  const plan = planOf(run);
  const report = hasEnded(run.status) && run.status !== 'waiting' ? spoken(run.steps).at(-1) : undefined;
  const { halt = 'It was not reached.' } = resultOf<Report>(report);
  const tasks = strategyOf(plan).graph?.tasks(plan, spoken(run.steps), report && halt) ?? [];
  return tasks.map(({ id, title, needs, status, reason, files, reworks, findings }) => ({
    id,
    title,
    needs,
    status,
    reason,
    files,
    reworks,
    findings,
  }));
}

/** A step with all that it used before and after its waits, at the place where it began. */
export function lineageView(parts: Step[]): RunStep {
  const [first, last] = [parts[0], parts.at(-1)] as [Step, Step];
  return {
    ...stepView(last),
    position: first.position,
    startedAt: first.createdAt.getTime(),
    tokens: parts.reduce((sum, step) => sum + tokensOf(step), 0),
    durationMs: last.status === 'open' ? undefined : workingMs(parts),
  };
}

export function detailView(run: WholeRun, past: PastTurn[], part: Step | undefined): RunDetail {
  const view = part ? partView(run, part) : runView(run);
  const turns = [...past.slice(-historyTurns), { message: run.message, answer: view.text }];
  return {
    ...view,
    history: turns.flatMap(({ message, answer }) => [
      { role: 'user', content: message },
      ...(answer ? [{ role: 'assistant', content: answer }] : []),
    ]),
    tasks: part ? [] : tasksOf(run),
    steps: [
      ...Map.groupBy(part ? [part] : run.steps.filter(({ phase }) => phase !== 'approval'), lineageOf).values(),
    ].map(lineageView),
    canRetry: !part && !retryRefusal(run, planOf(run)),
  };
}

/** What the model was asked is not stored apart: the strategy says it again from the steps that it then had. */
export function transcriptOf(run: WholeRun, parts: Step[], exchanges: Exchange[]): StepDetail['transcript'] {
  const [step] = parts as [Step];
  const plan = planOf(run);
  const strategy = strategyOf(plan);
  const before = spoken(run.steps.slice(0, step.position));
  const asked = step.backend
    ? [
        strategy.graph?.brief(plan, step, before).question ?? run.message,
        run.context,
        strategy.instructions?.(plan, step, before),
      ]
    : [];
  const names = new Map(
    exchanges.flatMap(({ message }) => message.tool_calls ?? []).map((call) => [call.id, call.function.name]),
  );
  const said = exchanges.flatMap(({ message }) => [
    { role: message.role, content: textOf(message), tool: names.get(message.tool_call_id ?? '') },
    ...(message.tool_calls ?? []).map((call) => ({
      role: 'call',
      content: call.function.arguments,
      tool: call.function.name,
    })),
  ]);
  const alone =
    exchanges.length > 0
      ? []
      : parts.map(({ content }) => ({ role: step.backend ? 'assistant' : 'orchestrator', content }));
  return [{ role: 'user', content: asked.filter(Boolean).join('\n\n') }, ...said, ...alone].filter(
    ({ content }) => content,
  );
}
