import * as z from 'zod';
import { backendTypeSchema } from './backends.ts';
import { specialistsSchema, toolServerSchema, workflowsSchema } from './config.ts';
import { budgetSchema } from './runs.ts';
import { servingSchema } from './serving.ts';

/** A backend with its defaults applied and its key looked up. */
export const backendSettingsSchema = z.object({
  id: z.string(),
  type: backendTypeSchema,
  baseUrl: z.string(),
  /** For messages and listings: without any secret that was expanded into its path. */
  shownUrl: z.string(),
  /** Empty for a discovered server, which answers with the first model it lists. */
  model: z.string(),
  nickname: z.string().optional(),
  local: z.boolean(),
  trusted: z.boolean().optional(),
  fallback: z.array(z.string()).optional(),
  maxConcurrent: z.number().optional(),
  tools: z.boolean().optional(),
  cursorRuntime: z.enum(['local', 'cloud']).optional(),
  discovered: z.boolean(),
  onDemand: z.boolean().optional(),
  apiKey: z.string().optional(),
  secretNames: z.array(z.string()),
  needsKey: z.boolean(),
  /** Whether readiness is checked before it is chosen. */
  probe: z.boolean(),
  /** Without `probe`: whether its models are read when someone lists the backends. */
  listsModels: z.boolean().optional(),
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
    /** The specialists that the config does not mention. */
    builtIn: z.array(z.string()),
    /** Without the arguments and environment of those that are programs. */
    toolServers: z.record(z.string(), toolServerSchema),
    team: z.object({
      planner: z.string(),
      coders: z.array(z.string()),
      reviewer: z.string(),
      testCommand: z.string().optional(),
      maxReworks: z.number(),
      parallel: z.number(),
      gitTrail: z.boolean(),
    }),
    budget: budgetSchema,
    cloudTokensPerDay: z.number(),
    research: z.object({ searchUrl: z.string().optional(), privateHosts: z.array(z.string()) }),
    embedding: z.object({ backend: z.string(), model: z.string().optional() }).optional(),
    hasDefaultFolder: z.boolean(),
    routing: z.object({ debateLocal: z.boolean(), classifier: z.string().optional() }),
    debate: z.object({
      seats: z.array(z.object({ backend: z.string(), stance: z.string().optional() })),
      closer: z.string().optional(),
      maxRounds: z.number(),
      stallMs: z.number(),
    }),
    late: z.object({ budgetMs: z.number(), graceMs: z.number() }),
  }),
  'engine-manager': z.object({
    ollama: z.array(z.string()),
    llamacpp: z.array(z.string()),
    lateinfer: z.array(z.string()),
    /** The user's own servers on this computer, in which models may be loaded. */
    ownServers: z.object({ ollama: z.array(z.string()), lmstudio: z.array(z.string()) }),
    served: z.array(servingSchema),
    idleMs: z.number(),
    memoryLimitMiB: z.number().optional(),
    images: z.record(z.string(), z.string().optional()),
    /** Where engines are and keep things. None is a secret. */
    variables: z.record(z.string(), z.string()),
    /** For a late-infer compile alone. */
    hfToken: z.string().optional(),
    toolServers: z.record(z.string(), toolServerSchema),
    /** The program of each `claude-cli` backend. */
    claudeCommands: z.record(z.string(), z.string()),
    sandbox: z.object({ image: z.string().optional(), timeoutMs: z.number() }),
  }),
  'model-downloader': z.object({
    hubUrl: z.string(),
    hfToken: z.string().optional(),
    /** The Hugging Face cache's `hub` folder, if a variable names one. */
    hubCacheDir: z.string().optional(),
    /** GitHub's API, or a mirror of it. */
    releasesUrl: z.string(),
  }),
  'fs-writer': z.object({ workspaceCwd: z.string().optional(), allowlist: z.array(z.string()) }),
};
export type Shares = { [Service in keyof typeof shareSchemas]: z.infer<(typeof shareSchemas)[Service]> };
