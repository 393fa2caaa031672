import * as z from 'zod';
import { actionSchemas, ticketSchema } from './actions.ts';
import { problemSchema } from './errors.ts';
import { metadataSchema, weightsFormatSchema } from './fit.ts';
import { vendorSchema } from './hardware.ts';
import { downloadSchema, modelSchema } from './models.ts';
import type { Procedure } from './operation.ts';
import { appSchema } from './updates.ts';

const service = 'model-downloader';
const online = { service, deadlineMs: 45_000 } as const;
const nothing = z.object({});

/** A stored model's id, a catalog id, `org/name`, or `org/name:Q5_K_M`. `format` settles which is meant where both exist. */
const named = z.object({ modelId: z.string(), format: weightsFormatSchema.optional() });
const described = z.object({ model: modelSchema, metadata: metadataSchema.optional() });

/** What model-downloader is asked. */
export const store = {
  /** The store, then the catalog. It contacts nothing. A stored model has no metadata if its header cannot be read. */
  list: {
    name: 'list_store',
    service,
    input: nothing,
    output: z.object({
      modelsDir: z.string(),
      hfTokenSet: z.boolean(),
      stored: z.array(described),
      catalog: z.array(described),
    }),
  },
  /** `variants` are the quantisations of a GGUF repository. A stored model, and offline a catalog one, needs no Hub. */
  describe: {
    name: 'describe_model',
    ...online,
    input: named,
    output: z.object({ model: modelSchema, metadata: metadataSchema, variants: z.array(modelSchema) }),
  },
  /** A GGUF by its absolute path, which may lie outside the store. For the owner only. */
  describeFile: {
    name: 'describe_file',
    ...online,
    input: z.object({ path: z.string() }),
    output: z.object({ model: modelSchema, metadata: metadataSchema }),
  },
  /** `modelType` is config.json's. Offline, it gives what matches in the catalog. */
  search: {
    name: 'search_hub',
    ...online,
    input: z.object({ q: z.string(), format: weightsFormatSchema }),
    output: z.object({ offline: z.boolean(), found: z.array(described.extend({ modelType: z.string().optional() })) }),
  },
  /** The exact download that a name stands for, or why it cannot be made. No action if the store has it whole. */
  plan: {
    name: 'plan_download',
    ...online,
    input: named.extend({ dest: z.string().optional() }),
    output: z.object({ model: modelSchema, action: actionSchemas.download.optional() }),
  },
  planEngine: {
    name: 'plan_engine',
    ...online,
    input: z.object({ engine: z.enum(['llamacpp', 'ollama']), vendor: vendorSchema.optional() }),
    output: actionSchemas.fetchEngine,
  },
  /** An app's latest release, with the download for this computer, or why there can be none. */
  planUpdate: {
    name: 'plan_update',
    ...online,
    input: z.object({ app: appSchema, repository: z.string() }),
    output: z.object({
      tag: z.string(),
      version: z.string(),
      notes: z.string().optional(),
      packageUrl: z.string().optional().describe("Of npm's tarball, if the release has it."),
      action: actionSchemas.fetchUpdate.optional(),
      problem: problemSchema.optional(),
    }),
  },
  /** Queues a job under this id. If one with the id, or an unfinished one for the same thing, exists, that one goes on. */
  enqueue: {
    name: 'enqueue_download',
    service,
    input: z.object({
      id: z.uuid(),
      ticket: ticketSchema,
      action: z.union([
        actionSchemas.download,
        actionSchemas.pull,
        actionSchemas.fetchEngine,
        actionSchemas.fetchUpdate,
      ]),
    }),
    output: downloadSchema,
  },
  /** Unfinished jobs and the latest ended ones, newest first. */
  downloads: { name: 'downloads', service, input: nothing, output: z.array(downloadSchema) },
  control: {
    name: 'control_download',
    service,
    input: z.object({ id: z.string(), verb: z.enum(['pause', 'resume', 'cancel']) }),
    output: downloadSchema,
  },
  /** Deleting what is already gone succeeds. */
  delete: {
    name: 'delete_model',
    ...online,
    input: z.object({ ticket: ticketSchema, action: actionSchemas.deleteModel }),
    output: z.literal(true),
  },
} as const satisfies Record<string, Procedure>;
