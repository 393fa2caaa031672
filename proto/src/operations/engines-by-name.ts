import * as z from 'zod';
import { anyone } from '../callers.ts';
import { engineKindSchema } from '../fit.ts';
import type { Operation } from '../operation.ts';
import { compileSchema } from '../serving.ts';
import { start_model } from './engines.ts';
import { askedSchema, confirm, hubId, modelId, vllmStatusSchema } from './model-fields.ts';

// A tool for each engine, as Late knows them. Each is one of the general operations under another name.

const gateway = { service: 'gateway', callers: anyone } as const;
const nothing = z.object({});
const vllm = vllmStatusSchema.extend(askedSchema.shape);
const oneVllm = z.object({ model_id: modelId.optional(), backend_id: z.string().trim().max(200).optional() });
const { port, quantization, image, runtime, replace, use_all_gpus, context_tokens, trust_remote_code } =
  start_model.input.shape;

const spawnSchema = askedSchema.extend({
  kind: engineKindSchema,
  pid: z.number().optional(),
  running: z.boolean(),
  ready: z.boolean(),
  host: z.string(),
  reason: z.string().optional(),
  baseUrl: z.string().optional(),
  model: z.string().optional(),
  backendId: z.string().optional(),
});
export type Spawn = z.infer<typeof spawnSchema>;

export const enginesByName = {
  vllm_status: {
    ...gateway,
    name: 'vllm_status',
    route: 'GET /api/engines/vllm',
    description: 'Report the vLLM models that the orchestrator runs.',
    input: nothing,
    output: vllmStatusSchema,
  },
  start_vllm: {
    ...gateway,
    name: 'start_vllm',
    route: 'POST /api/engines/vllm/start',
    description:
      'Run a model on vLLM, and wait for it for as long as chat_send would. While it is starting, poll vllm_status.',
    input: z.object({
      model_id: modelId,
      ...{ port, quantization, image, runtime, replace, use_all_gpus, context_tokens, trust_remote_code },
      host: z.enum(['127.0.0.1', 'localhost'], 'must be 127.0.0.1').optional(),
      timeout_ms: z.number().int().min(5000).max(600_000).optional().describe('Wait no longer than this.'),
    }),
    output: vllm,
  },
  stop_vllm: {
    ...gateway,
    name: 'stop_vllm',
    route: 'POST /api/engines/vllm/stop',
    description: 'Stop one vLLM model, or all.',
    input: oneVllm.extend({ all: z.boolean().default(false) }),
    output: vllm,
  },
  remove_vllm: {
    ...gateway,
    name: 'remove_vllm',
    destructive: true,
    route: 'POST /api/engines/vllm/remove',
    description: 'Stop a vLLM model and take it out of the config.',
    input: oneVllm,
    output: vllm,
  },
  start_ollama: {
    ...gateway,
    name: 'start_ollama',
    route: 'POST /api/engines/ollama/start',
    description: 'Start Ollama unless one is running, after fetching it if need be.',
    input: z.object({ runtime }),
    output: spawnSchema,
  },
  stop_ollama: {
    ...gateway,
    name: 'stop_ollama',
    route: 'POST /api/engines/ollama/stop',
    description: 'Unload the added Ollama models, and stop Ollama if the orchestrator started it.',
    input: nothing,
    output: spawnSchema,
  },
  start_llamacpp: {
    ...gateway,
    name: 'start_llamacpp',
    route: 'POST /api/engines/llamacpp/start',
    description: 'Run a GGUF on llama-server.',
    input: z.object({
      model_path: modelId.describe('An absolute path. One outside the model store is for the owner only.'),
    }),
    output: spawnSchema,
  },
  stop_llamacpp: {
    ...gateway,
    name: 'stop_llamacpp',
    route: 'POST /api/engines/llamacpp/stop',
    description: 'Stop every llama-server that the orchestrator started.',
    input: nothing,
    output: spawnSchema,
  },
  pull_late_infer: {
    ...gateway,
    name: 'pull_late_infer',
    route: 'POST /api/engines/lateinfer/pull',
    description: 'Have late-infer download and compile a model. It returns at once; list_engines has the progress.',
    input: z.object({ model: hubId }),
    output: compileSchema.extend(askedSchema.shape),
  },
  start_late_infer: {
    ...gateway,
    name: 'start_late_infer',
    route: 'POST /api/engines/lateinfer/start',
    description: 'Run a model on late-infer, in place of the one that it runs.',
    input: z.object({ model: hubId.default('Qwen/Qwen2.5-0.5B-Instruct'), use_all_gpus: z.boolean().default(false) }),
    output: spawnSchema,
  },
  stop_late_infer: {
    ...gateway,
    name: 'stop_late_infer',
    route: 'POST /api/engines/lateinfer/stop',
    description: 'Stop the late-infer that the orchestrator started, and any compile.',
    input: nothing,
    output: spawnSchema,
  },
  delete_late_infer: {
    ...gateway,
    name: 'delete_late_infer',
    destructive: true,
    route: 'POST /api/engines/lateinfer/delete',
    description: 'Delete a model that late-infer has compiled, and its download.',
    input: z.object({ model: hubId, confirm }),
    output: askedSchema.extend({
      ok: z.boolean(),
      model: z.string(),
      deleted: z.boolean(),
      compiledModels: z.array(z.string()),
      compiledRows: z.array(z.object({ id: z.string(), name: z.string(), weightsMiB: z.number() })),
    }),
  },
} as const satisfies Record<string, Operation>;
