import * as z from 'zod';
import { backendStatusSchema } from '../backends.ts';
import { baseUrlSchema, newNameSchema } from '../config.ts';
import type { Operation } from '../operation.ts';
import { presetNames } from '../presets.ts';

const forOwner = { service: 'gateway', callers: ['owner'], deadlineMs: 30_000 } as const;
const id = z.string().trim().min(1).max(200).describe("The backend's id.");
const model = z.string().trim().max(200);
const key = z
  .string()
  .trim()
  .max(4096)
  .regex(/^(?!.*["'`#\\])[!-~]*$/, 'must be the key alone, without spaces, quotes or #');

const backendDetailsSchema = backendStatusSchema.extend({
  key: z
    .object({
      masked: z.string().describe('At most its last four characters.'),
      name: z.string().optional().describe('The variable that holds it.'),
      source: z.enum(['secrets.env', 'environment', '.env', 'config']),
    })
    .optional(),
});
export type BackendDetails = z.infer<typeof backendDetailsSchema>;

const changedSchema = backendDetailsSchema.extend({
  note: z.string().optional().describe('What became of the servers that discovery had found.'),
});
export type ChangedBackend = z.infer<typeof changedSchema>;

export const list_backends = {
  name: 'list_backends',
  ...forOwner,
  route: 'GET /api/backends',
  description: 'List the backends, each with its state and its masked key.',
  input: z.object({}),
  output: z.array(backendDetailsSchema),
} as const satisfies Operation;

export const add_backend = {
  name: 'add_backend',
  ...forOwner,
  asksModels: true,
  route: 'POST /api/backends',
  description:
    'Add a backend from a preset, and save its key. A key that the provider refuses is not saved. Discovered servers are kept.',
  input: z.object({
    preset: z
      .string()
      .trim()
      .toLowerCase()
      .pipe(z.enum(presetNames))
      .describe(`One of ${presetNames.join(', ')}.`),
    key: key.optional().describe('Saved to secrets.env, and never returned.'),
    id: newNameSchema.optional().describe("By default, the preset's name."),
    model: model.optional().describe("By default, one is picked from the provider's list."),
    base_url: baseUrlSchema.optional().describe("In place of the preset's address."),
    local: z
      .boolean()
      .optional()
      .describe('Whether it may be sent what is marked local. By default, as the preset has it.'),
  }),
  output: changedSchema,
} as const satisfies Operation;

export const update_backend = {
  name: 'update_backend',
  ...forOwner,
  destructive: true,
  route: 'POST /api/backends/:id',
  description: "Change a backend's model, nickname, address or key. What is not given stays.",
  input: z.object({
    id,
    model: model.min(1, 'is empty').optional(),
    nickname: z.string().trim().max(48).optional().describe('Empty takes it away.'),
    base_url: baseUrlSchema.optional(),
    local: z.boolean().optional().describe('Whether it may be sent what is marked local.'),
    key: key.optional().describe('Saved to secrets.env, and never returned. Empty takes it out.'),
    send_key: z
      .boolean()
      .optional()
      .describe('Whether the present key goes to a new host. Needed if there is one, and no new key is given.'),
  }),
  output: changedSchema,
} as const satisfies Operation;

export const remove_backend = {
  name: 'remove_backend',
  ...forOwner,
  route: 'DELETE /api/backends/:id',
  description: 'Take a backend out of the config, with its logo and any key that was saved for it alone.',
  input: z.object({ id }),
  output: z.object({ id: z.string() }),
} as const satisfies Operation;

export const set_backend_logo = {
  name: 'set_backend_logo',
  ...forOwner,
  destructive: true,
  route: 'POST /api/backends/:id/logo',
  description: "Set or take away a backend's logo.",
  input: z.object({
    id,
    image: z.base64().describe('A PNG, JPEG or WebP file of at most 512 KiB, in base64. Empty takes the logo away.'),
  }),
  output: backendDetailsSchema,
} as const satisfies Operation;

export const reload_env = {
  name: 'reload_env',
  ...forOwner,
  route: 'POST /api/reload-env',
  description: 'Read the config, .env and secrets.env again, and check every backend afresh.',
  input: z.object({}),
  output: z.array(backendDetailsSchema),
} as const satisfies Operation;

export const backendOperations = {
  list_backends,
  add_backend,
  update_backend,
  remove_backend,
  set_backend_logo,
  reload_env,
};
