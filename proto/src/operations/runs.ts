import * as z from 'zod';
import { anyone } from '../callers.ts';
import { limits } from '../limits.ts';
import type { Operation } from '../operation.ts';
import { logEntrySchema, logTypes } from '../run-log.ts';
import { runDetailSchema, runKindSchema, runSchema, stepDetailSchema } from '../runs.ts';
import { chat_send } from './chat.ts';

const id = z.string().trim().min(1).max(200);
const text = z.string().regex(/\S/, 'is empty');
const positive = z.coerce.number<number>().int().positive();
const flag = z.union([z.boolean(), z.stringbool()]);

const { extra_context, cwd, repo_url, branch, pr_url } = chat_send.input.shape;
const wait = z
  .boolean()
  .optional()
  .describe(`Wait for the end, up to ${String(limits.waitMs / 1000)} s; then poll get_run. The default is true.`);
const everyRun = {
  extra_context,
  cwd: cwd.describe('A granted folder for models to read and propose changes to, or "" for none.'),
  repo_url,
  branch,
  pr_url,
  wait,
  local_only: z.boolean().optional().describe('Use local models alone, and no web.'),
  max_turns: positive.optional().describe('Model calls for the whole run.'),
  max_tokens: positive.optional().describe('Tokens for the whole run.'),
  max_seconds: positive.optional().describe('Working time for the whole run.'),
};
export type RunTerms = z.infer<z.ZodObject<typeof everyRun>>;

const starts = { asksModels: true, reportsRun: true, service: 'gateway', callers: anyone } as const;

export const dispatch = {
  name: 'dispatch',
  ...starts,
  core: true,
  route: 'POST /api/dispatch',
  description: 'Give one task to a specialist from list_agents.',
  input: z.object({
    specialist: id.describe('Or the id of a backend.'),
    task: text,
    backend: z.string().max(200).optional().describe("In place of the specialist's own."),
    model: z.string().max(4096).optional().describe("In place of the backend's own."),
    cloud_auto_create_pr: z
      .boolean()
      .optional()
      .describe('False: do not ask to open a pull request for a pushed branch.'),
    ...everyRun,
  }),
  output: runSchema,
} as const satisfies Operation;

export const follow_up = {
  name: 'follow_up',
  ...starts,
  route: 'POST /api/runs/:run_id/follow-up',
  description: "Send a run's specialist another message. It knows what was said, and answers in a run with a new id.",
  input: z.object({
    run_id: id.describe("A step's id from `runs` picks that step's specialist."),
    message: text,
    wait,
  }),
  output: runSchema,
} as const satisfies Operation;

export const run_workflow = {
  name: 'run_workflow',
  ...starts,
  route: 'POST /api/workflows/:workflow/run',
  description: 'Run a workflow from list_agents on a task.',
  input: z.object({
    workflow: id,
    task: text,
    stop_on_error: z.boolean().default(true).describe('Skip the steps that need one which has failed.'),
    ...everyRun,
  }),
  output: runSchema.extend({
    workflow: z.string(),
    summary: z.string(),
    runs: z.array(runSchema).describe("Each specialist's step."),
  }),
} as const satisfies Operation;

export const run_team = {
  name: 'run_team',
  ...starts,
  route: 'POST /api/team',
  description:
    'Have a planner split work into tasks, coders do them and a reviewer judge each. All changes wait for one Approve.',
  input: z
    .object({
      goal: text.optional().describe('Give this or a plan.'),
      plan: text.optional().describe('Markdown. The same plan again, in the same folder, resumes its run.'),
      test_command: z
        .string()
        .trim()
        .max(2000)
        .optional()
        .describe('"" for none. By default it is found in the project.'),
      git_trail: z.boolean().optional().describe('At Approve, also write a branch with a commit per task and review.'),
      fresh: z.boolean().optional().describe('Start over, though this plan has been run.'),
      ...everyRun,
    })
    .refine(({ goal, plan }) => (goal === undefined) !== (plan === undefined), 'give a goal or a plan, and not both'),
  output: runSchema,
} as const satisfies Operation;

export const route_task = {
  name: 'route_task',
  ...starts,
  route: 'POST /api/route-task',
  description: 'Say which specialists suit a task, and why. With `run`, also give it to them, one after another.',
  input: z.object({
    task: text.describe('A leading @name picks that specialist.'),
    run: z.boolean().default(false),
    ...everyRun,
  }),
  output: z.object({ specialists: z.array(z.string()), reason: z.string(), run: runSchema.optional() }),
} as const satisfies Operation;

export const retry_run = {
  name: 'retry_run',
  ...starts,
  route: 'POST /api/runs/:run_id/retry',
  description: 'Take up what failed or was cancelled in a run, with the config as it is now. Finished work is kept.',
  input: z.object({
    run_id: id,
    task: id.optional().describe('Of the failed tasks, only this one. Those that had not begun go on too.'),
    wait,
  }),
  output: runSchema,
} as const satisfies Operation;

export const record_execution = {
  name: 'record_execution',
  ...starts,
  route: 'POST /api/runs/:run_id/record',
  description: "At a workflow's `record` gate, report what you really executed. The next steps are given your report.",
  input: z.object({
    run_id: id,
    step: id.optional().describe('The gate, if several wait.'),
    outcome: z.enum(['succeeded', 'failed']),
    output: text.max(20_000).describe('What you ran, and what it printed.'),
    wait,
  }),
  output: runSchema,
} as const satisfies Operation;

export const get_run = {
  name: 'get_run',
  core: true,
  service: 'router',
  route: 'GET /api/runs/:run_id',
  callers: anyone,
  description: 'Read a run: its result, tasks and steps.',
  input: z.object({ run_id: id, wait: flag.default(false).describe('Wait while it is running.') }),
  output: runDetailSchema,
} as const satisfies Operation;

export const list_runs = {
  name: 'list_runs',
  service: 'router',
  route: 'GET /api/runs',
  callers: anyone,
  description: 'List runs, newest first, each with the start of its text.',
  input: z.object({
    limit: positive.max(200).default(50),
    kind: runKindSchema.optional().describe('By default all but chat, unless an id or a status is given.'),
    id: id.optional().describe('An id, or the start of one.'),
    status: runSchema.shape.status.optional(),
    before: z.iso.datetime().optional().describe('The createdAt of the last run on the previous page.'),
  }),
  output: z.array(runSchema),
} as const satisfies Operation;

export const get_step = {
  name: 'get_step',
  service: 'router',
  route: 'GET /api/runs/:run_id/steps/:position',
  callers: anyone,
  description: "Read one step's transcript and diff.",
  input: z.object({ run_id: id, position: positive.describe('As in the steps of get_run.') }),
  output: stepDetailSchema,
  deadlineMs: 60_000,
} as const satisfies Operation;

const logType = z.enum(logTypes, `must be one of ${logTypes.join(', ')}`);

export const get_run_log = {
  name: 'get_run_log',
  service: 'router',
  route: 'GET /api/runs/:run_id/log',
  callers: anyone,
  description: "Read a run's events in order: steps, model calls, tools, approvals, fallbacks and refusals.",
  input: z.object({
    run_id: id,
    types: z
      .preprocess(
        (given) => (typeof given === 'string' ? given.split(',').map((type) => type.trim()) : given),
        z.array(logType),
      )
      .optional(),
    after: z.coerce.number<number>().int().min(0).default(0).describe('The id of the last event that you have.'),
    limit: positive.max(5000).default(1000),
  }),
  output: z.object({ events: z.array(logEntrySchema), more: z.boolean(), status: runSchema.shape.status }),
} as const satisfies Operation;

export const search_runs = {
  name: 'search_runs',
  service: 'router',
  route: 'GET /api/search',
  callers: anyone,
  description: 'Search past chats and runs by their words and, if an embedding model is set, by meaning.',
  input: z.object({ query: text.max(2000), limit: positive.max(100).default(10) }),
  output: z.object({
    hits: z.array(
      runSchema.pick({ kind: true, title: true, threadId: true, createdAt: true }).extend({
        runId: z.string(),
        excerpt: z.string(),
        by: z.enum(['words', 'meaning', 'both']),
      }),
    ),
    note: z.string().optional().describe('Why the search may have missed something.'),
  }),
  deadlineMs: limits.waitMs,
} as const satisfies Operation;
