import * as z from 'zod';

export const vendorSchema = z.enum(['nvidia', 'amd', 'intel', 'apple']);
export type Vendor = z.infer<typeof vendorSchema>;

const acceleratorSchema = z.object({
  index: z.number(),
  vendor: vendorSchema,
  name: z.string(),
  deviceId: z.string().describe("How its vendor's runtime is told to use it: a UUID or an index."),
  pciAddress: z.string().optional(),
  vramMiB: z.number().describe('All that it can use for a model.'),
  freeMiB: z.number(),
  unified: z.boolean().describe("Its memory is the computer's, so the two count once."),
  vramEstimated: z.boolean(),
});
export type Accelerator = z.infer<typeof acceleratorSchema>;

const intelDockerSchema = z.object({
  available: z.boolean(),
  daemon: z.enum(['ok', 'down', 'permission', 'missing']),
  images: z.array(z.object({ ref: z.string() })),
});
export type IntelDocker = z.infer<typeof intelDockerSchema>;

export const hardwareSchema = z.object({
  accelerators: z.array(acceleratorSchema),
  gpus: z.array(acceleratorSchema).describe('The accelerators of the primary backend.'),
  primaryBackend: z.enum(['cuda', 'rocm', 'intel-xpu', 'metal', 'cpu']),
  vramMiB: z.number().describe('Of the largest GPU.'),
  totalVramMiB: z.number(),
  deviceCount: z.number(),
  ramMiB: z.number(),
  ramFreeMiB: z.number(),
  cpuCount: z.number(),
  constrained: z.boolean().describe('No GPU was found.'),
  notes: z.array(z.string()),
  intelDocker: intelDockerSchema.describe("Intel's vLLM images that are already on this machine."),
  preferredRuntime: z.enum(['host', 'docker']),
});
export type Hardware = z.infer<typeof hardwareSchema>;
