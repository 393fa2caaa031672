import * as z from 'zod';
import { type EngineKind, engineKindSchema } from './fit.ts';

export const runtimeSchema = z.enum(['host', 'docker']);
export type Runtime = z.infer<typeof runtimeSchema>;

export const engineTitles = {
  llamacpp: 'llama-server',
  ollama: 'Ollama',
  vllm: 'vLLM',
  lateinfer: 'late-infer',
  lmstudio: 'LM Studio',
} as const;

/** The id of the Ollama server that we run, among the models that we do. */
export const ollamaServerId = 'ollama-server';

/** A model that the owner has added, and how to run it. */
export const servingSchema = z.object({
  backend: z.string(),
  engine: engineKindSchema,
  model: z.string(),
  weights: z
    .string()
    .optional()
    .describe("A stored model's id, or the path of a GGUF. Absent if the engine keeps the model itself."),
  port: z.number().optional(),
  contextTokens: z.number().optional(),
  runtime: runtimeSchema.optional(),
  image: z.string().optional(),
  quantization: z.string().optional(),
  trustRemoteCode: z.boolean().optional(),
  useAllGpus: z.boolean().optional(),
});
export type Serving = z.infer<typeof servingSchema>;

export const instanceSchema = servingSchema.extend({
  phase: z.enum(['stopped', 'downloading', 'queued', 'loading', 'running', 'stopping', 'error']),
  detail: z.string().describe('The phase, in words.'),
  downloadIds: z.array(z.string()).optional().describe('What it waits for, as list_downloads has them.'),
  baseUrl: z.string().optional(),
  pid: z.number().optional(),
  containerName: z.string().optional(),
  gpus: z.array(z.object({ index: z.number(), mib: z.number() })).describe('What it takes on each card.'),
  ramMiB: z.number(),
  error: z.string().optional(),
  nextStep: z.string().optional(),
});
export type Instance = z.infer<typeof instanceSchema>;

export const supportSchema = z.object({
  engine: engineKindSchema,
  usable: z.boolean().describe('It can run here, if need be after `fetches`.'),
  runtime: runtimeSchema.optional().describe('Absent for a server of your own.'),
  image: z.string().optional(),
  fetches: z.enum(['build', 'image']).optional().describe('What its first start downloads.'),
  note: z.string().describe('How it would run, or why it cannot.'),
  origin: z.string().optional().describe('Where an Ollama or LM Studio answers.'),
  models: z
    .array(z.object({ id: z.string(), name: z.string(), weightsMiB: z.number() }))
    .describe('Those that the engine keeps itself.'),
});
export type Support = z.infer<typeof supportSchema>;

export const compileSchema = z.object({
  kind: z.literal('lateinfer'),
  model: z.string(),
  downloading: z.boolean(),
  phase: z.enum(['probing', 'downloading', 'compiling', 'ready', 'error']),
  message: z.string(),
  error: z.string().optional(),
  percent: z.number().optional(),
  bytes: z.number().optional(),
  totalBytes: z.number().optional(),
  etaSec: z.number().optional(),
  vendor: z.string().optional(),
  ir: z.string().optional(),
  gpuReady: z.boolean(),
});
export type Compile = z.infer<typeof compileSchema>;

/** As people write them. */
export const engineNames: [EngineKind, RegExp][] = [
  ['ollama', /ollama/i],
  ['vllm', /vllm/i],
  ['llamacpp', /llama[ .-]?cpp|llama[ -]server/i],
  ['lateinfer', /late[ -]?infer/i],
  ['lmstudio', /lm ?studio/i],
];
