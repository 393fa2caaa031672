import * as z from 'zod';
import type { Operation } from '../operation.ts';

const forOwner = { service: 'gateway', callers: ['owner'] } as const;
const text = z.string().describe('The whole file. A HIDDEN_KEY_… mark stands for a key that is in it already.');

const findingSchema = z.object({
  severity: z.enum(['error', 'warning']),
  line: z.number().optional(),
  message: z.string(),
});
export type ConfigFinding = z.infer<typeof findingSchema>;

const checkSchema = z.object({
  findings: z.array(findingSchema),
  keyMoves: z.array(z.string()).describe('Each key that would go to a host for the first time, and that host.'),
});
export type ConfigCheck = z.infer<typeof checkSchema>;

const fileSchema = z.object({
  path: z.string(),
  text,
  revision: z.string().describe('Changes whenever the file does.'),
});
export type ConfigFile = z.infer<typeof fileSchema>;

export const get_config = {
  name: 'get_config',
  ...forOwner,
  route: 'GET /api/config',
  description: 'Read agents.config.yaml, with any key in it hidden.',
  input: z.object({}),
  output: fileSchema,
} as const satisfies Operation;

export const check_config = {
  name: 'check_config',
  ...forOwner,
  route: 'POST /api/config/check',
  description: 'Find the errors and warnings in a text for agents.config.yaml, by line. Nothing is saved.',
  input: z.object({ text }),
  output: checkSchema,
} as const satisfies Operation;

export const save_config = {
  name: 'save_config',
  ...forOwner,
  destructive: true,
  route: 'POST /api/config',
  description: 'Replace agents.config.yaml. Refused if it has an error or a new key, or if the file has changed since.',
  input: z.object({
    text,
    revision: z.string().describe('From get_config.'),
    key_moves: z.array(z.string()).default([]).describe('Those from check_config that the owner agrees to.'),
  }),
  output: fileSchema,
} as const satisfies Operation;

export const configOperations = { get_config, check_config, save_config };
