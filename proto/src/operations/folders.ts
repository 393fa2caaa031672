import * as z from 'zod';
import { anyone } from '../callers.ts';
import { writePolicySchema } from '../machine.ts';
import type { Operation } from '../operation.ts';
import { askedSchema } from './model-fields.ts';

const path = z.string().trim().min(1, 'is empty').max(4096);

const grantResult = askedSchema.extend({
  allowedDirectories: z.array(z.string()),
  path: z.string().describe('The real path.'),
});

export const list_allowed_dirs = {
  name: 'list_allowed_dirs',
  service: 'fs-writer',
  route: 'GET /api/allowed-dirs',
  callers: anyone,
  description: 'List the folders granted to the caller.',
  input: z.object({}),
  output: writePolicySchema,
} as const satisfies Operation;

export const add_allowed_dir = {
  name: 'add_allowed_dir',
  core: true,
  service: 'gateway',
  route: 'POST /api/allowed-dirs',
  callers: anyone,
  description: 'Let models read a folder and propose changes to it. For anyone but the owner, this waits for Approve.',
  input: z.object({
    path: path.describe('An absolute path.'),
    share_with_guests: z.boolean().default(false).describe('For the owner.'),
  }),
  output: grantResult,
} as const satisfies Operation;

export const remove_allowed_dir = {
  name: 'remove_allowed_dir',
  service: 'gateway',
  route: 'DELETE /api/allowed-dirs',
  callers: anyone,
  description: 'Take a grant back. For anyone but the owner, this waits for Approve.',
  input: z.object({ path }),
  output: grantResult,
} as const satisfies Operation;

export const browse_folders = {
  name: 'browse_folders',
  service: 'fs-writer',
  route: 'GET /api/folders',
  callers: ['owner'],
  description: 'List the folders inside a folder, to pick one to grant.',
  input: z.object({ path: path.optional().describe('Leave out for the home folder.') }),
  output: z.object({
    path: z.string(),
    parent: z.string().optional(),
    folders: z.array(z.object({ name: z.string(), path: z.string() })),
  }),
} as const satisfies Operation;
