import * as z from 'zod';
import { actionSchemas, ticketSchema } from './actions.ts';
import { engineKindSchema, fitSchema, metadataSchema } from './fit.ts';
import { hardwareSchema } from './hardware.ts';
import type { Procedure } from './operation.ts';
import { compileSchema, instanceSchema, runtimeSchema, supportSchema } from './serving.ts';

const service = 'engine-manager';
const slow = { service, deadlineMs: 40_000 } as const;
const nothing = z.object({});
const done = z.literal(true);

export const fitWishSchema = z.object({
  id: z.string(),
  metadata: metadataSchema,
  engine: engineKindSchema,
  contextTokens: z.number().optional(),
  useAllGpus: z.boolean().optional(),
  quantization: z.string().optional(),
  variants: z.array(z.object({ quantization: z.string().optional(), weightsMiB: z.number() })).optional(),
});
export type FitWish = z.infer<typeof fitWishSchema>;

export const judgedSchema = fitSchema.extend({
  unloads: z.array(z.string()).describe('The backends that would make room for it.'),
  bestQuantization: z.string().optional(),
});
export type Judged = z.infer<typeof judgedSchema>;

/** What engine-manager is asked about local models. */
export const engines = {
  /** Every added model, running or not. It contacts nothing. */
  instances: { name: 'instances', service, deadlineMs: 2000, input: nothing, output: z.array(instanceSchema) },
  support: {
    name: 'engine_support',
    ...slow,
    input: z.object({ runtime: runtimeSchema.optional(), image: z.string().optional() }),
    output: z.array(supportSchema),
  },
  compiles: { name: 'compiles', service, input: nothing, output: z.array(compileSchema) },
  /** Text for a model whose metadata does not say enough. */
  judge: {
    name: 'judge_fit',
    ...slow,
    input: z.object({ wishes: z.array(fitWishSchema) }),
    output: z.array(z.union([judgedSchema, z.string()])),
  },
  logs: { name: 'read_engine_log', service, input: z.object({ backend: z.string() }), output: z.string() },
  /** A start returns at once, and waits for the downloads `jobs` by itself. */
  act: {
    name: 'act_on_engine',
    ...slow,
    input: z.object({
      approvalId: z.string(),
      ticket: ticketSchema,
      action: z.union([actionSchemas.start, actionSchemas.stop, actionSchemas.compile, actionSchemas.deleteCompiled]),
      jobs: z.array(z.string()).default([]),
    }),
    output: done,
  },
  /** Has the gateway add to the config what that approval was for, and nothing else. */
  register: {
    name: 'register_backend',
    service: 'gateway',
    input: z.object({ approvalId: z.string(), port: z.number(), contextTokens: z.number().optional() }),
    output: done,
  },
  /** A request made in chat. It always waits for Approve, since it was only read from someone's words. */
  request: {
    name: 'request_model_action',
    service: 'gateway',
    deadlineMs: 60_000,
    input: z.object({
      id: z.uuid(),
      threadId: z.string(),
      runId: z.string(),
      verb: z.enum(['start', 'stop', 'download', 'delete']),
      engine: engineKindSchema.optional(),
      words: z.string(),
    }),
    output: z.string(),
  },
} as const satisfies Record<string, Procedure>;

export const processStateSchema = z.object({
  alive: z.boolean(),
  pid: z.number().optional(),
  exitCode: z.number().optional(),
  log: z.string(),
});
export type ProcessState = z.infer<typeof processStateSchema>;

const processId = z.object({ id: z.string().regex(/^[\w-]+$/) });
export const compiledModelSchema = z.object({
  model: z.string(),
  hasIr: z.boolean(),
  weightsMiB: z.number(),
  metadata: metadataSchema.optional(),
});
export type CompiledModel = z.infer<typeof compiledModelSchema>;

/** The spawner: the part of engine-manager that must run on the host. */
export const host = {
  hardware: { name: 'host_hardware', ...slow, input: nothing, output: hardwareSchema },
  survey: {
    name: 'host_survey',
    // It may have to wait for the gateway's settings.
    ...slow,
    input: nothing,
    output: z.object({ installed: z.array(engineKindSchema), compiled: z.array(compiledModelSchema) }),
  },
  launch: {
    name: 'host_launch',
    service,
    input: processId.extend({
      engine: engineKindSchema,
      args: z.array(z.string()),
      env: z.record(z.string(), z.string()),
    }),
    output: done,
  },
  inspect: {
    name: 'host_inspect',
    service,
    input: processId.extend({ withLog: z.boolean() }),
    output: processStateSchema,
  },
  stop: { name: 'host_stop', ...slow, input: processId, output: done },
  deleteCompiled: { name: 'host_delete_compiled', ...slow, input: z.object({ model: z.string() }), output: done },
} as const satisfies Record<string, Procedure>;
