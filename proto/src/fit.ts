import * as z from 'zod';

export const engineKindSchema = z.enum(['llamacpp', 'ollama', 'vllm', 'lateinfer', 'lmstudio']);
export type EngineKind = z.infer<typeof engineKindSchema>;

export const weightsFormatSchema = z.enum(['gguf', 'safetensors']);
export type WeightsFormat = z.infer<typeof weightsFormatSchema>;

/** What a model says of itself, as far as its memory depends on it. */
export const metadataSchema = z.discriminatedUnion('source', [
  z.object({
    source: z.literal('gguf'),
    /** The header's keys, without the tokenizer's arrays. */
    keys: z.record(z.string(), z.unknown()),
    /** Of all parts. */
    tensors: z.array(z.object({ name: z.string(), shape: z.array(z.number()), bytes: z.number() })),
  }),
  z.object({
    source: z.literal('config'),
    /** config.json. */
    config: z.record(z.string(), z.unknown()),
    /** Absent when only the config is at hand. */
    weightsBytes: z.number().optional(),
  }),
]);
export type ModelMetadata = z.infer<typeof metadataSchema>;

export const fitSchema = z.object({
  verdict: z.enum(['fits', 'needs_tensor_parallel', 'partial_offload', 'too_big']),
  reason: z.string(),
  engine: engineKindSchema,
  contextTokens: z.number(),
  trainedContext: z.number(),
  longestContext: z.number().describe('The longest that fits without offloading. 0 if none does.'),
  weightsMiB: z.number(),
  kvMiB: z.number().describe('The cache and any recurrent state, for one sequence at 16 bits.'),
  buffersMiB: z.number(),
  totalMiB: z.number(),
  gpus: z
    .array(z.object({ index: z.number(), mib: z.number() }))
    .describe('What it would take on each card that it uses.'),
  ramMiB: z.number(),
  gpuLayers: z.number().optional().describe('With partial offload.'),
  memoryShare: z.number().optional().describe("vLLM's share of each card."),
});
export type Fit = z.infer<typeof fitSchema>;
