import * as z from 'zod';

export const engineStatusSchema = z.object({
  kind: z.enum(['ollama', 'llamacpp']),
  running: z.boolean(),
  ready: z.boolean(),
  baseUrl: z.string(),
  origin: z.string(),
  models: z.array(z.string()),
  reason: z.string().optional(),
});
export type EngineStatus = z.infer<typeof engineStatusSchema>;

export const writePolicySchema = z.object({
  allowedDirectories: z.array(z.string()),
  sharedWithGuests: z.array(z.string()),
  sharedWithClients: z.array(z.string()),
  defaultCwd: z.string().nullable(),
  fileWrites: z.literal('after-approval'),
  note: z.string().optional(),
});
export type WritePolicy = z.infer<typeof writePolicySchema>;
