import * as z from 'zod';
import { runStepSchema } from './runs.ts';
import { runStatusSchema } from './threads.ts';

function entry<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> {
  return z.object({ type: z.literal(type), ...shape });
}

const ofStep = { position: z.number(), task: z.string().optional() };
const ofCall = { ...ofStep, tool: z.string(), subject: z.string() };

const happeningSchema = z.discriminatedUnion('type', [
  entry('run', { status: z.enum([...runStatusSchema.options, 'resumed']) }),
  entry('step', runStepSchema.omit({ startedAt: true }).shape),
  entry('model', {
    ...ofStep,
    backend: z.string(),
    model: z.string(),
    ending: z.string().describe('A finish reason, or "error".'),
    promptTokens: z.number().optional(),
    completionTokens: z.number().optional(),
    durationMs: z.number(),
  }),
  entry('tool', { ...ofCall, status: z.enum(['done', 'failed']), durationMs: z.number() }),
  entry('refusal', { ...ofCall, reason: z.string() }),
  entry('approval', { position: z.number(), approvalId: z.string(), status: z.string(), text: z.string() }),
  entry('fallback', { ...ofStep, from: z.string(), to: z.string(), reason: z.string() }),
]);
export type Happening = z.infer<typeof happeningSchema>;

export const logTypes = happeningSchema.options.map(({ shape }) => shape.type.value);

export const logEntrySchema = z.intersection(z.object({ id: z.number(), at: z.number() }), happeningSchema);
export type LogEntry = z.infer<typeof logEntrySchema>;

export const runEventsPath = '/api/runs/:run_id/events';
export const runExportPath = '/api/runs/:run_id/log.jsonl';

export function durationInWords(ms: number): string {
  if (ms < 60_000) return `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)} s`;
  const minutes = Math.floor(ms / 60_000);
  return minutes < 60
    ? `${String(minutes)} min ${String(Math.floor(ms / 1000) % 60)} s`
    : `${String(Math.floor(minutes / 60))} h ${String(minutes % 60)} min`;
}

/** One line, for a person. */
export function entryInWords(entry: Happening): string {
  const task =
    'task' in entry && entry.task && !(entry.type === 'step' && entry.role === entry.task) ? `${entry.task}: ` : '';
  return task + whatHappened(entry).replaceAll(/\s+/g, ' ');
}

function whatHappened(entry: Happening): string {
  switch (entry.type) {
    case 'run':
      return {
        running: 'Started',
        error: 'Failed',
        resumed: 'Resumed',
        queued: 'Queued',
        waiting: 'Waiting for a decision',
        finished: 'Finished',
        cancelled: 'Cancelled',
      }[entry.status];
    case 'step': {
      const { role, backend, status, outcome, durationMs } = entry;
      if (status === 'running') return `${role} started${backend ? ` on ${backend}` : ''}`;
      return `${role} ${status}${durationMs && durationMs >= 50 ? ` after ${durationInWords(durationMs)}` : ''}${outcome ? `. ${outcome}` : ''}`;
    }
    case 'model': {
      const { backend, model, ending, durationMs, promptTokens, completionTokens } = entry;
      const counted =
        promptTokens === undefined ? '' : `, ${String(promptTokens)} + ${String(completionTokens ?? 0)} tokens`;
      return `${backend} (${model}): ${ending}, ${durationInWords(durationMs)}${counted}`;
    }
    case 'tool':
      return `${entry.tool} ${entry.subject}${entry.status === 'failed' ? ' failed' : ''}`;
    case 'refusal':
      return `${entry.tool} ${entry.subject} was refused. ${entry.reason}`;
    case 'approval':
      return entry.text;
    case 'fallback':
      return `${entry.to} takes over from ${entry.from}. ${entry.reason}`;
  }
}
