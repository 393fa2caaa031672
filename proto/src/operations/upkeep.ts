import * as z from 'zod';
import { downloadSchema } from '../models.ts';
import type { Operation } from '../operation.ts';
import { messageSchema } from '../threads.ts';
import { appSchema, updateSchema } from '../updates.ts';

const check_updates = {
  name: 'check_updates',
  service: 'gateway',
  route: 'POST /api/updates/check',
  callers: ['owner'],
  description: 'Ask GitHub for the latest releases of this app and of Late. It downloads neither.',
  input: z.object({ app: appSchema.optional().describe('By default, both.') }),
  output: z.array(updateSchema),
} as const satisfies Operation;

const download_update = {
  name: 'download_update',
  service: 'gateway',
  route: 'POST /api/updates/download',
  callers: ['owner'],
  description:
    "Download and verify the file that check_updates offered. Ask the user first, with the file's name and size. list_downloads follows it.",
  input: z.object({ app: appSchema, sha256: z.string().describe('Of the file that the user agreed to.') }),
  output: downloadSchema,
} as const satisfies Operation;

const time = z.number().min(0).max(8.64e15).describe('Epoch milliseconds.');

export const importedReplySchema = messageSchema
  .pick({ content: true, speaker: true, label: true, nickname: true, error: true })
  .extend({
    status: messageSchema.shape.status.default('finished'),
    phase: z.enum(['single', 'debate', 'synthesis', 'control', 'approval']).default('single'),
    round: z.int32().optional(),
    createdAt: time,
  });

const import_chat = {
  name: 'import_chat',
  service: 'router',
  route: 'POST /api/imported-chats',
  callers: ['owner'],
  deadlineMs: 60_000,
  description:
    'Store turns of a chat that was held elsewhere. Turns that are here already, and a chat that has gone on here, are left as they are.',
  input: z.object({
    id: z.string().regex(/^[\w-]{1,200}$/),
    title: z.string(),
    pin: z.string().default('auto'),
    createdAt: time,
    updatedAt: time,
    turns_before: z.int().min(0).default(0).describe('For a long chat, which is sent in parts.'),
    turns: z.array(z.object({ message: z.string(), createdAt: time, replies: z.array(importedReplySchema) })).min(1),
  }),
  output: z.object({ addedTurns: z.number(), localOnly: z.boolean() }),
} as const satisfies Operation;

export const upkeep = { check_updates, download_update, import_chat } as const;
