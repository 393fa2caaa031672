import * as z from 'zod';
import { instanceSchema, runtimeSchema } from '../serving.ts';

export const modelId = z
  .string()
  .trim()
  .min(1, 'is empty')
  .max(4096)
  .describe('An id from a listing, org/name, org/name:Q5_K_M, or ollama:<name>.');
export const hubId = z
  .string()
  .trim()
  .max(200)
  .regex(/^\w[\w.-]*\/\w[\w.-]*$/, 'is not of the form org/name');
export const contextTokens = z.coerce
  .number<number>('must be a number of tokens, such as 16384')
  .int()
  .min(256)
  .max(2 ** 24)
  .optional()
  .describe('The length of its context.');
export const confirm = z.literal(true, 'must be true, since this cannot be undone');
export const image = z
  .string()
  .trim()
  .regex(/^\w[\w./:@-]{0,300}$/, 'is not the name of an image')
  .optional()
  .describe('For the owner only.');

/** Part of the result of whatever may have to wait for Approve. */
export const askedSchema = z.object({
  approvalRequired: z.boolean(),
  approvalId: z.string().optional(),
  note: z.string().optional(),
});
export type Asked = z.infer<typeof askedSchema>;

export const vllmStatusSchema = z.object({
  running: z.boolean(),
  healthy: z.boolean(),
  phase: z.enum(['idle', 'starting', 'running', 'error']),
  host: z.string(),
  port: z.number().optional(),
  modelId: z.string().optional(),
  backendId: z.string().optional(),
  runtime: runtimeSchema.optional(),
  image: z.string().optional(),
  containerName: z.string().optional(),
  lastError: z.string().optional(),
  installed: z.boolean(),
  installHint: z.string().optional(),
  instances: z.array(instanceSchema),
});
export type VllmStatus = z.infer<typeof vllmStatusSchema>;
