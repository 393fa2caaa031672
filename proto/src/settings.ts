import * as z from 'zod';
import { backendTypeSchema } from './backends.ts';
import { specialistsSchema, workflowsSchema } from './config.ts';

/** A backend with its defaults applied and its key looked up. */
const backendSettingsSchema = z.object({
  id: z.string(),
  type: backendTypeSchema,
  baseUrl: z.string(),
  /** For messages and listings: without any secret that was expanded into its path. */
  shownUrl: z.string(),
  /** Empty for a discovered server, which answers with the first model it lists. */
  model: z.string(),
  nickname: z.string().optional(),
  local: z.boolean(),
  discovered: z.boolean(),
  apiKey: z.string().optional(),
  secretNames: z.array(z.string()),
  needsKey: z.boolean(),
  probe: z.boolean(),
  probeTimeoutMs: z.number(),
  maxTokens: z.number().optional(),
  contextTokens: z.number().optional(),
  webhook: z
    .object({ url: z.string(), method: z.string(), headers: z.record(z.string(), z.string()), timeoutMs: z.number() })
    .optional(),
});
export type BackendSettings = z.infer<typeof backendSettingsSchema>;

/** What the gateway tells each service, and no more. */
export const shareSchemas = {
  router: z.object({
    backends: z.array(backendSettingsSchema),
    specialists: specialistsSchema,
    workflows: workflowsSchema,
  }),
  'engine-manager': z.object({ ollama: z.array(z.string()), llamacpp: z.array(z.string()) }),
  'fs-writer': z.object({ workspaceCwd: z.string().optional() }),
};
export type Shares = { [Service in keyof typeof shareSchemas]: z.infer<(typeof shareSchemas)[Service]> };
