import * as z from 'zod';
import { weightsFormatSchema } from './fit.ts';
import { MiB, sizeInWords } from './limits.ts';

/** A model in the store, in the catalog or on the Hub. */
export const modelSchema = z.object({
  id: z.string().describe('What the other operations take as model_id.'),
  name: z.string(),
  format: weightsFormatSchema,
  hfRepo: z.string().optional(),
  family: z.string().optional(),
  paramsB: z.number().optional(),
  quantization: z.string().optional(),
  weightsMiB: z.number().describe('0 if it is not known.'),
  license: z.string().optional(),
  gated: z.boolean(),
  newest: z.boolean().optional().describe('The latest generation of its family in the catalog.'),
  downloaded: z.boolean().describe('False while any of its files is missing.'),
  dest: z.string().describe('Where it is or would be: a GGUF file, or a folder of safetensors.'),
});
export type Model = z.infer<typeof modelSchema>;

export const downloadSchema = z.object({
  id: z.string(),
  modelId: z.string(),
  hfRepo: z.string().optional(),
  dest: z.string(),
  status: z.enum(['queued', 'running', 'paused', 'done', 'error', 'cancelled']),
  percent: z.number(),
  bytes: z.number(),
  totalBytes: z.number(),
  bytesPerSecond: z.number().optional(),
  etaSec: z.number().optional(),
  message: z.string().describe('What it is doing, in words.'),
  error: z.string().optional(),
  nextStep: z.string().optional(),
  startedAt: z.number(),
  updatedAt: z.number(),
});
export type Download = z.infer<typeof downloadSchema>;

export function progressInWords({ status, message, bytes, totalBytes, bytesPerSecond, etaSec }: Download): string {
  if (totalBytes === 0) return message;
  const left =
    etaSec === undefined
      ? undefined
      : etaSec < 90
        ? `${String(Math.ceil(etaSec))} s`
        : `${String(Math.round(etaSec / 60))} min`;
  const pace =
    status === 'running' && bytesPerSecond && bytes < totalBytes
      ? `${sizeInWords(bytesPerSecond / MiB)}/s${left ? `, ${left} left` : ''}`
      : message;
  return `${sizeInWords(bytes / MiB)} of ${sizeInWords(totalBytes / MiB)} · ${pace}`;
}
