import * as z from 'zod';
import { anyone } from '../callers.ts';
import { engineKindSchema } from '../fit.ts';
import { hardwareSchema } from '../hardware.ts';
import type { Operation } from '../operation.ts';
import { compileSchema, instanceSchema, runtimeSchema, supportSchema } from '../serving.ts';
import { askedSchema, contextTokens, image, modelId } from './model-fields.ts';

const gateway = { service: 'gateway', callers: anyone } as const;
const backend = z.object({ backend_id: z.string().trim().min(1).max(200).describe('From list_engines.') });

export const list_engines = {
  ...gateway,
  name: 'list_engines',
  route: 'GET /api/engines',
  description: 'List the added models with their phase and memory, and which engines can run here.',
  input: z.object({}),
  output: z.object({
    hardware: hardwareSchema,
    instances: z.array(instanceSchema),
    engines: z.array(supportSchema),
    compiles: z.array(compileSchema),
  }),
} as const satisfies Operation;

export const start_model = {
  ...gateway,
  name: 'start_model',
  route: 'POST /api/engines/start',
  description:
    'Download a model and its engine if need be, run it, and add it as a backend. For anyone but the owner, this waits for Approve.',
  input: z.object({
    model_id: modelId.describe(
      'As for download_local_model; or an added backend, lmstudio:<key>, or the path of a GGUF.',
    ),
    engine: engineKindSchema.optional(),
    context_tokens: contextTokens,
    runtime: runtimeSchema.optional(),
    port: z.number().int().min(8000).max(8099).optional(),
    use_all_gpus: z.boolean().optional().describe('By default it uses as few cards as it needs.'),
    quantization: z.enum(['awq', 'gptq']).optional().describe('For vLLM.'),
    image,
    trust_remote_code: z.boolean().optional().describe("Lets vLLM run the repository's Python. For the owner only."),
    replace: z.boolean().default(false).describe("Stop the engine's other models first."),
    wait: z.boolean().default(false).describe('Wait until it runs, for as long as chat_send would.'),
  }),
  output: instanceSchema.extend(askedSchema.shape),
} as const satisfies Operation;

export const stop_model = {
  ...gateway,
  name: 'stop_model',
  route: 'POST /api/engines/stop',
  description: 'Stop a model and free its memory. The next message to it starts it again.',
  input: backend,
  output: askedSchema,
} as const satisfies Operation;

export const remove_model = {
  ...gateway,
  name: 'remove_model',
  destructive: true,
  route: 'POST /api/engines/remove',
  description: 'Stop a model and take its backend out of the config. Its weights stay.',
  input: backend,
  output: askedSchema,
} as const satisfies Operation;

export const engine_logs = {
  name: 'engine_logs',
  service: 'gateway',
  callers: ['owner'],
  route: 'GET /api/engines/logs',
  description: "Read the end of an engine's log, also after it has failed.",
  input: backend,
  output: z.object({ log: z.string() }),
} as const satisfies Operation;
