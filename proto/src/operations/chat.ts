import * as z from 'zod';
import { attachmentSchema, uploadSchema } from '../attachments.ts';
import { anyone } from '../callers.ts';
import { limits } from '../limits.ts';
import type { Operation } from '../operation.ts';
import { runStatusSchema, threadSchema, threadSummarySchema } from '../threads.ts';

const id = z.string().min(1).max(200);
const detail = z.string().max(4096).optional();
const positive = z.coerce.number<number>().int().positive();

export const chat_send = {
  name: 'chat_send',
  asksModels: true,
  core: true,
  service: 'gateway',
  route: 'POST /api/chat',
  callers: anyone,
  description:
    'Send a message to a model or a debate of models, in a new thread or an existing one, and get the thread back. The answer is its last message.',
  input: z.object({
    message: z
      .string()
      .regex(/\S/, 'is empty')
      .describe('A leading @name sends this one message to that backend or specialist.'),
    thread_id: z.string().max(200).optional().describe('Leave out to start a thread.'),
    pin: detail.describe(
      '"auto", "single", "debate", "local", "cloud", or a backend or specialist from list_agents. The thread remembers it.',
    ),
    model: detail.describe("One of the pinned backend's modelChoices."),
    wait: z
      .boolean()
      .default(true)
      .describe(
        `Wait for the reply, up to ${String(limits.waitMs / 1000)} s. While the thread is busy, poll chat_get.`,
      ),
    extra_context: z.string().optional().describe('Text for the model that is not shown in the thread.'),
    cwd: detail.describe(
      'A granted folder for models to read and propose changes to, or "" for none. The thread remembers it.',
    ),
    attachments: z.array(uploadSchema).max(limits.attachments).optional().describe('Text files and images.'),
    after_turn: z
      .number()
      .int()
      .min(0)
      .optional()
      .describe(
        'The turn that this follows, or 0 for none; by default the latest. An earlier one edits or retries: the turns since stay, on a branch that the model is not shown.',
      ),
    local_only: z.boolean().optional().describe('From now on only local backends see the thread. That is for good.'),
    repo_url: detail.describe("The model is told of it, and Cursor's cloud works in it."),
    branch: detail.describe('Of that repository.'),
    pr_url: detail.describe('A pull request that the model is told of.'),
  }),
  output: threadSchema,
} as const satisfies Operation;

export const chat_get = {
  name: 'chat_get',
  core: true,
  service: 'router',
  route: 'GET /api/threads/:thread_id',
  callers: anyone,
  description: `Read a thread: its latest ${String(limits.pageTurns)} turns, with the text so far of a reply being written.`,
  input: z.object({ thread_id: id, before_turn: positive.optional().describe('Read the turns before this one.') }),
  output: threadSchema,
} as const satisfies Operation;

export const threadsPerPage = 200;

export const chat_list = {
  name: 'chat_list',
  core: true,
  service: 'router',
  route: 'GET /api/threads',
  callers: anyone,
  description: 'List threads, most recently used first.',
  input: z.object({
    limit: positive.max(1000).default(threadsPerPage),
    after: id.optional().describe('The id of the last thread on the previous page.'),
  }),
  output: z.array(threadSummarySchema),
} as const satisfies Operation;

export const chat_update = {
  name: 'chat_update',
  service: 'router',
  route: 'POST /api/threads/:thread_id',
  callers: anyone,
  description: 'Rename a thread, or keep it to local backends for good.',
  input: z.object({
    thread_id: id,
    title: z.string().trim().min(1, 'is empty').max(200).optional(),
    local_only: z.literal(true, 'cannot be taken back').optional(),
  }),
  output: threadSummarySchema,
} as const satisfies Operation;

export const chat_export = {
  name: 'chat_export',
  service: 'gateway',
  route: 'GET /api/threads/:thread_id/export',
  callers: anyone,
  description: 'Write a thread out: its newest conversation as Markdown, or all its branches as JSON.',
  input: z.object({ thread_id: id, format: z.enum(['markdown', 'json']).default('markdown') }),
  output: z.object({ fileName: z.string(), text: z.string() }),
} as const satisfies Operation;

export const get_attachment = {
  name: 'get_attachment',
  service: 'router',
  route: 'GET /api/attachments/:attachment_id',
  callers: anyone,
  description: "Read a message's attachment.",
  input: z.object({ attachment_id: id }),
  output: attachmentSchema.extend(uploadSchema.shape),
} as const satisfies Operation;

export const chat_delete = {
  name: 'chat_delete',
  service: 'router',
  route: 'DELETE /api/threads/:thread_id',
  callers: anyone,
  description: 'Delete a thread for good, stopping any reply in progress.',
  input: z.object({ thread_id: id }),
  output: z.object({ ok: z.literal(true), id: z.string() }),
} as const satisfies Operation;

export const cancel_run = {
  name: 'cancel_run',
  core: true,
  service: 'router',
  route: 'POST /api/runs/:run_id/cancel',
  callers: anyone,
  description:
    'Stop a running or queued run, at the engine too, and keep its text so far. A run that has ended stays as it is.',
  input: z.object({ run_id: id.describe("A message's runId, or the thread's lastRunId.") }),
  output: z.object({ id: z.string(), status: runStatusSchema }),
} as const satisfies Operation;
