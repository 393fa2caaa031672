import * as z from 'zod';
import type { Operation } from '../operation.ts';

const asksItself = z
  .boolean()
  .describe('The app asks its user itself. It then grants folders directly and decides its own approvals.');
const keyName = z.string().trim().min(1).max(200).describe('Its name or id.');

const clientKeySchema = z.object({
  id: z.string(),
  name: z.string(),
  asksItself: z.boolean(),
  createdAt: z.number(),
  lastUsedAt: z.number().optional().describe('To the minute.'),
});
export type ClientKey = z.infer<typeof clientKeySchema>;

export const create_client_key = {
  name: 'create_client_key',
  service: 'gateway',
  route: 'POST /api/client-keys',
  callers: ['owner'],
  description: 'Make a named key for another app. The key is shown this once.',
  input: z.object({
    name: z
      .string()
      .trim()
      .min(1, 'is empty')
      .max(64)
      .regex(/[\p{L}\p{N}]/u, 'needs a letter or a digit')
      .regex(/^\P{Cc}*$/u, 'must be one line of text'),
    asks_itself: asksItself.default(false),
  }),
  output: clientKeySchema.extend({
    key: z.string(),
    mcpUrl: z.string().describe('Holds the key, for clients that cannot send a header.'),
    lanMcpUrl: z.string().optional().describe('The same, for another computer.'),
  }),
} as const satisfies Operation;

export const list_client_keys = {
  name: 'list_client_keys',
  service: 'gateway',
  route: 'GET /api/client-keys',
  callers: ['owner'],
  description: 'List the client keys and when each was last used.',
  input: z.object({}),
  output: z.array(clientKeySchema),
} as const satisfies Operation;

export const update_client_key = {
  name: 'update_client_key',
  service: 'gateway',
  route: 'POST /api/client-keys/:name',
  callers: ['owner'],
  description: 'Say whether the holder of a key may decide its own approvals.',
  input: z.object({ name: keyName, asks_itself: asksItself }),
  output: clientKeySchema,
} as const satisfies Operation;

export const revoke_client_key = {
  name: 'revoke_client_key',
  service: 'gateway',
  route: 'DELETE /api/client-keys/:name',
  callers: ['owner'],
  description: 'Revoke a client key for good. Its threads stay, for the owner alone.',
  input: z.object({ name: keyName }),
  output: clientKeySchema,
} as const satisfies Operation;

const usageSchema = z.object({
  day: z.string().describe('In UTC.'),
  backend: z.string(),
  caller: z.string().describe('"owner", "client:<key id>" or "guest:<address>".'),
  calls: z.number(),
  promptTokens: z.number(),
  completionTokens: z.number(),
  timedTokens: z.number().describe('Those of streamed replies, after the first of each.'),
  timedMs: z.number().describe('How long the timed tokens took to write.'),
});
export type Usage = z.infer<typeof usageSchema>;

export const list_usage = {
  name: 'list_usage',
  service: 'router',
  route: 'GET /api/usage',
  callers: ['owner'],
  description: 'Count model calls, tokens and writing time by day, backend and caller, latest first.',
  input: z.object({ days: z.coerce.number<number>().int().min(1).max(3660).default(30) }),
  output: z.array(usageSchema),
} as const satisfies Operation;
