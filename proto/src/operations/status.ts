import * as z from 'zod';
import { anyone } from '../callers.ts';
import { backendStatusSchema, catalogSchema } from '../backends.ts';
import { configStatusSchema } from '../config.ts';
import { problemSchema } from '../errors.ts';
import { limits } from '../limits.ts';
import { hardwareSchema } from '../hardware.ts';
import { engineStatusSchema, writePolicySchema } from '../machine.ts';

import type { Operation } from '../operation.ts';

const nothing = z.object({});
const engineAddress = z.object({
  base_url: z.string().max(2048).optional().describe('A loopback address. Guests may name configured ones only.'),
});

export const list_agents = {
  name: 'list_agents',
  core: true,
  service: 'gateway',
  route: 'GET /api/agents',
  callers: anyone,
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
  core: true,
  service: 'engine-manager',
  route: 'GET /api/hardware',
  callers: anyone,
  description: 'Report the GPUs, memory and CPUs of the machine that runs the orchestrator.',
  input: nothing,
  output: hardwareSchema,
  deadlineMs: 30_000,
} as const satisfies Operation;

export const ollama_status = {
  name: 'ollama_status',
  service: 'engine-manager',
  route: 'GET /api/engines/ollama',
  callers: anyone,
  description: 'Check whether Ollama is running on this machine, and which models it has.',
  input: engineAddress,
  output: engineStatusSchema,
} as const satisfies Operation;

export const llamacpp_status = {
  name: 'llamacpp_status',
  service: 'engine-manager',
  route: 'GET /api/engines/llamacpp',
  callers: anyone,
  description: 'Check whether llama-server is running on this machine, and which model it serves.',
  input: engineAddress,
  output: engineStatusSchema,
} as const satisfies Operation;

export const late_infer_status = {
  name: 'late_infer_status',
  service: 'engine-manager',
  route: 'GET /api/engines/lateinfer',
  callers: anyone,
  description: 'Check whether late-infer is running on this machine, with which model and on which device.',
  input: engineAddress,
  output: engineStatusSchema,
} as const satisfies Operation;

export const check_tools = {
  name: 'check_tools',
  asksModels: true,
  service: 'router',
  route: 'POST /api/check-tools',
  callers: ['owner'],
  description: 'Try each tool server, the web search and the embedder of the config.',
  input: nothing,
  output: z.array(
    z.object({ setting: z.string(), tools: z.array(z.string()).optional(), problem: problemSchema.optional() }),
  ),
  deadlineMs: 130_000,
} as const satisfies Operation;

export const health_check = {
  name: 'health_check',
  core: true,
  asksModels: true,
  service: 'router',
  route: 'POST /api/health-check',
  callers: anyone,
  description: 'Check afresh which backends are ready. On request, also have one answer a short prompt.',
  input: z.object({
    backend: z.string().max(200).optional().describe('Check this backend alone.'),
    mode: z
      .enum(['catalog', 'inference'])
      .default('catalog')
      .describe('"inference" also asks that backend, or the first ready one. A cloud may charge for it.'),
  }),
  output: z.object({
    ok: z.boolean().describe('A backend is ready and, if asked, has answered.'),
    backends: z.array(backendStatusSchema.pick({ id: true, ready: true, reason: true, model: true })),
    inference: z
      .object({ backend: z.string(), durationMs: z.number(), reply: z.string(), error: z.string().optional() })
      .optional(),
  }),
  deadlineMs: limits.waitMs + 5000,
} as const satisfies Operation;
