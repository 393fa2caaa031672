import { traced } from '@orchestrator/common';
import { type Activity, isMapping, OrchestratorError, parseJson, type ToolCall } from '@orchestrator/proto';
import { toolHappening } from '../runs/journal.ts';
import type { AgentTool, ToolUse } from '../tools/tool.ts';
import type { Assignment } from './assignment.ts';
import { type Awaits, permitsFor } from './permits.ts';
import type { Exchange } from './transcript.ts';

export type Outcome = { activity: Activity } & (
  Awaits | ({ result: string } & Pick<Exchange, 'isPrivate' | 'isMalformed' | 'sources'>)
);

export interface Occasion extends Pick<ToolUse, 'callId' | 'sources'> {
  /** The step was opened to finish this call, on which the user has had their say. */
  isDecided: boolean;
  onProgress: (activity: Activity) => void;
}

/** Answers a model's tool call. A failure becomes a result that tells the model what to correct. */
export async function answerCall(call: ToolCall, assignment: Assignment, occasion: Occasion): Promise<Outcome> {
  const { step, tools, journal, signal, request, resume } = assignment;
  const { callId, sources, isDecided, onProgress } = occasion;
  const named = { tool: call.function.name.slice(0, 64), subject: subjectOf(call) };
  const startedAt = Date.now();
  const ended = (status: 'done' | 'failed' | 'refused', output?: string): Activity => {
    journal.add(toolHappening(step, named, startedAt, status, output));
    return { ...named, status: status === 'done' ? status : 'failed', output };
  };
  onProgress({ ...named, status: 'running' });
  let prepared: ReturnType<typeof prepare> | undefined;
  try {
    const { tool, work } = (prepared = prepare(call, tools));
    const permitted = permitsFor(request, callId, isDecided ? resume : undefined);
    const onOutput = (output: string): void => onProgress({ ...named, status: 'running', output });
    const done = await traced(`execute_tool ${named.tool}`, { 'gen_ai.tool.name': named.tool }, () =>
      work({ callId, sources, signal, permitted, onOutput }),
    );
    if ('awaits' in done) return { ...done, activity: { ...named, status: 'waiting' } };
    if ('refused' in done) return { result: done.refused, activity: { ...ended('refused'), output: 'Not allowed.' } };
    const activity = ended(done.failed ? 'failed' : 'done', done.shown ? done.text : undefined);
    return { result: done.text, activity, sources: done.sources, isPrivate: tool.isPrivate || done.isPrivate };
  } catch (error) {
    if (!(error instanceof OrchestratorError) || signal.aborted) throw error;
    return {
      result: `Error: ${error.message} ${error.problem.nextStep}`,
      activity: ended(error.problem.code === 'forbidden' ? 'refused' : 'failed', error.message),
      isMalformed: !prepared,
    };
  }
}

function prepare(
  { function: call }: ToolCall,
  tools: AgentTool[],
): { tool: AgentTool; work: ReturnType<AgentTool['prepare']> } {
  const names = tools.map(({ declaration }) => declaration.function.name);
  const tool = tools[names.indexOf(call.name)];
  if (!tool)
    throw new OrchestratorError('not_found', `There is no tool ${call.name}.`, `Use one of: ${names.join(', ')}.`);
  const given = parseJson(call.arguments);
  if (!isMapping(given))
    throw new OrchestratorError('invalid_input', 'The arguments are not one JSON object.', 'Call the tool again.');
  return { tool, work: tool.prepare(Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null))) };
}

/** In a few words, for the user. */
function subjectOf({ function: call }: ToolCall): string {
  const given = parseJson(call.arguments);
  const { command, pattern, query, url, path, file_path: alias, to } = isMapping(given) ? given : {};
  return [command ?? pattern ?? query ?? url ?? path ?? alias, to]
    .filter((part) => typeof part === 'string')
    .join(' → ')
    .slice(0, 300)
    .toWellFormed();
}
