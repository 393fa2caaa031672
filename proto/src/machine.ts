import * as z from 'zod';

export const engineStatusSchema = z.object({
  kind: z.enum(['ollama', 'llamacpp', 'lateinfer']),
  running: z.boolean(),
  ready: z.boolean(),
  baseUrl: z.string(),
  origin: z.string(),
  models: z.array(z.string()),
  reason: z.string().optional(),
  // late-infer says where its model runs.
  model: z.string().optional(),
  device: z.string().optional(),
  deviceKind: z.string().optional(),
  accel: z.string().optional(),
  weightsInHostRam: z.boolean().optional(),
  gpuRunning: z.boolean().optional(),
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
