import * as z from 'zod';
import { anyone } from '../callers.ts';
import { judgedSchema } from '../engine-procedures.ts';
import { engineKindSchema, fitSchema, weightsFormatSchema } from '../fit.ts';
import { hardwareSchema } from '../hardware.ts';
import { sizeInWords } from '../limits.ts';
import { downloadSchema, modelSchema } from '../models.ts';
import type { Operation } from '../operation.ts';
import { askedSchema, confirm, contextTokens, modelId, vllmStatusSchema } from './model-fields.ts';

const gateway = { service: 'gateway', callers: anyone } as const;
const judgedFor = engineKindSchema
  .optional()
  .describe('The engine to judge the fit for. By default, the one that suits this computer.');

const rowSchema = modelSchema.extend({
  engine: engineKindSchema,
  fits: z.boolean().optional().describe('Absent until its metadata has been read: ask fit_model.'),
  verdict: fitSchema.shape.verdict.optional(),
  fitReason: z.string().optional(),
  vramNeededMiB: z.number().optional(),
  downloadMiB: z.number().optional().describe('An estimate, at the quantisation that it was judged by.'),
  parallel: z.number().optional().describe('How many cards it would use.'),
  running: z.boolean(),
  backendId: z.string().optional(),
});
export type ModelRow = z.infer<typeof rowSchema>;

export function fitInWords({ verdict, vramNeededMiB }: Pick<ModelRow, 'verdict' | 'vramNeededMiB'>): string {
  const words = {
    fits: 'Fits',
    needs_tensor_parallel: 'Needs several cards',
    partial_offload: 'Partly on the CPU',
    too_big: 'Too big',
  };
  return verdict ? `${words[verdict]} · ${sizeInWords(vramNeededMiB ?? 0)}` : '';
}

export const list_local_models = {
  ...gateway,
  name: 'list_local_models',
  core: true,
  route: 'GET /api/models',
  description: 'List the models in the store and then those of the catalog, with whether each fits this computer.',
  input: z.object({ engine: judgedFor }),
  output: z.object({
    hardware: hardwareSchema,
    modelsDir: z.string(),
    models: z.array(rowSchema),
    recommended: z.array(rowSchema).describe('The largest few of the newest that fit.'),
    jobs: z.array(downloadSchema),
    vllm: vllmStatusSchema,
    cloudCursor: z.object({ ready: z.boolean() }),
    hfTokenSet: z.boolean(),
    intelDocker: hardwareSchema.shape.intelDocker,
    preferredRuntime: hardwareSchema.shape.preferredRuntime,
  }),
} as const satisfies Operation;

export const recommend_local_models = {
  ...gateway,
  name: 'recommend_local_models',
  route: 'GET /api/models/recommended',
  description: 'List the catalog, best for this computer first.',
  input: z.object({ engine: judgedFor }),
  output: z.object({ hardware: hardwareSchema, recommendations: z.array(rowSchema), constrained: z.boolean() }),
} as const satisfies Operation;

export const list_hub_models = {
  ...gateway,
  name: 'list_hub_models',
  route: 'GET /api/models/hub',
  description: 'Search Hugging Face for models that an engine can run. Offline, it searches the catalog.',
  input: z.object({
    q: z.string().trim().max(200).default('').describe('Words to search for.'),
    engine: engineKindSchema.default('lateinfer'),
  }),
  output: z.object({
    models: z.array(
      rowSchema.extend({ sizeMiB: z.number(), vramMaxMiB: z.number().optional(), loadable: z.boolean() }),
    ),
    groups: z.array(z.object({ family: z.string(), ids: z.array(z.string()) })),
    defaultId: z.string().optional(),
    budgetMiB: z.number(),
    hint: z.string(),
    offline: z.boolean(),
    usedFallback: z.boolean(),
  }),
} as const satisfies Operation;

export const fit_model = {
  ...gateway,
  name: 'fit_model',
  route: 'GET /api/models/fit',
  description: 'Work out from its metadata how much memory a model needs here, without downloading it.',
  input: z.object({ model_id: modelId, engine: judgedFor, context_tokens: contextTokens }),
  output: judgedSchema.extend({ model: modelSchema, variants: z.array(modelSchema).describe('Its quantisations.') }),
} as const satisfies Operation;

export const download_local_model = {
  ...gateway,
  name: 'download_local_model',
  route: 'POST /api/downloads',
  description: 'Start a download, and return at once. For anyone but the owner, this waits for Approve.',
  input: z.object({
    model_id: modelId,
    format: weightsFormatSchema.optional(),
    dest: z
      .string()
      .trim()
      .max(4096)
      .optional()
      .describe('A folder. One outside the model store is for the owner only.'),
    dry_run: z.boolean().default(false).describe('Only say what it would fetch.'),
  }),
  output: downloadSchema.extend(askedSchema.shape),
} as const satisfies Operation;

export const list_downloads = {
  ...gateway,
  name: 'list_downloads',
  route: 'GET /api/downloads',
  description: 'List downloads, with their bytes, speed and time left.',
  input: z.object({}),
  output: z.array(downloadSchema),
} as const satisfies Operation;

export const control_download = {
  name: 'control_download',
  service: 'gateway',
  callers: ['owner'],
  route: 'POST /api/downloads/:id',
  description: 'Pause, resume or cancel a download. Cancelling removes what it had fetched.',
  input: z.object({ id: z.string().max(200), verb: z.enum(['pause', 'resume', 'cancel']) }),
  output: downloadSchema,
} as const satisfies Operation;

export const delete_local_model = {
  ...gateway,
  name: 'delete_local_model',
  destructive: true,
  route: 'POST /api/models/delete',
  description: "Delete a model's weights from the store, after stopping it and removing its backend.",
  input: z.object({ model_id: modelId, confirm }),
  output: askedSchema.extend({ ok: z.boolean(), dest: z.string(), deleted: z.boolean() }),
} as const satisfies Operation;

export const set_hf_token = {
  name: 'set_hf_token',
  service: 'gateway',
  callers: ['owner'],
  route: 'POST /api/hf-token',
  description: 'Save the Hugging Face token for gated models. It is never shown again.',
  input: z.object({
    token: z
      .string()
      .trim()
      .regex(/^[\w.-]{0,500}$/, 'is not a token')
      .describe('Empty to clear it.'),
  }),
  output: z.object({ hfTokenSet: z.boolean() }),
} as const satisfies Operation;
