import * as z from 'zod';
import { catalogSchema } from '../backends.ts';
import { configStatusSchema } from '../config.ts';
import { engineStatusSchema, hardwareSchema, storedModelSchema, writePolicySchema } from '../machine.ts';
import type { Operation } from '../operation.ts';

const nothing = z.object({});
const engineAddress = z.object({
  base_url: z.string().max(2048).optional().describe('A loopback address. Guests may name configured ones only.'),
});

export const list_agents = {
  name: 'list_agents',
  service: 'gateway',
  route: 'GET /api/agents',
  callers: ['owner', 'guest'],
  description: 'List the backends and whether each is ready, with the specialists and workflows of the config.',
  input: nothing,
  output: catalogSchema.extend({
    writePolicy: writePolicySchema.optional().describe('Absent while fs-writer is down.'),
    localRuntime: z.object({ ollama: engineStatusSchema.optional(), llamacpp: engineStatusSchema.optional() }),
    config: configStatusSchema.optional().describe('For the owner only.'),
  }),
} as const satisfies Operation;

export const list_hardware = {
  name: 'list_hardware',
  service: 'engine-manager',
  route: 'GET /api/hardware',
  callers: ['owner', 'guest'],
  description: 'Report the GPUs, memory and CPUs of the machine that runs the orchestrator.',
  input: nothing,
  output: hardwareSchema,
  deadlineMs: 30_000,
} as const satisfies Operation;

export const ollama_status = {
  name: 'ollama_status',
  service: 'engine-manager',
  route: 'GET /api/engines/ollama',
  callers: ['owner', 'guest'],
  description: 'Check whether Ollama is running on this machine, and which models it has.',
  input: engineAddress,
  output: engineStatusSchema,
} as const satisfies Operation;

export const llamacpp_status = {
  name: 'llamacpp_status',
  service: 'engine-manager',
  route: 'GET /api/engines/llamacpp',
  callers: ['owner', 'guest'],
  description: 'Check whether llama-server is running on this machine, and which model it serves.',
  input: engineAddress,
  output: engineStatusSchema,
} as const satisfies Operation;

export const list_local_models = {
  name: 'list_local_models',
  service: 'model-downloader',
  route: 'GET /api/models',
  callers: ['owner', 'guest'],
  description: 'List the GGUF and safetensors models in the model store.',
  input: nothing,
  output: z.object({ modelsDir: z.string(), models: z.array(storedModelSchema) }),
} as const satisfies Operation;

export const list_allowed_dirs = {
  name: 'list_allowed_dirs',
  service: 'fs-writer',
  route: 'GET /api/allowed-dirs',
  callers: ['owner', 'guest'],
  description: 'List the folders granted to the caller.',
  input: nothing,
  output: writePolicySchema,
} as const satisfies Operation;
