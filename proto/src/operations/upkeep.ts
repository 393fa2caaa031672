import * as z from 'zod';
import { downloadSchema } from '../models.ts';
import type { Operation } from '../operation.ts';
import { appSchema, updateSchema } from '../updates.ts';

const check_updates = {
  name: 'check_updates',
  service: 'gateway',
  route: 'POST /api/updates/check',
  callers: ['owner'],
  description: 'Ask GitHub for the latest releases of this app and of Late. It downloads neither.',
  input: z.object({ app: appSchema.optional().describe('By default, both.') }),
  output: z.array(updateSchema),
} as const satisfies Operation;

const download_update = {
  name: 'download_update',
  service: 'gateway',
  route: 'POST /api/updates/download',
  callers: ['owner'],
  description:
    "Download and verify the file that check_updates offered. Ask the user first, with the file's name and size. list_downloads follows it.",
  input: z.object({ app: appSchema, sha256: z.string().describe('Of the file that the user agreed to.') }),
  output: downloadSchema,
} as const satisfies Operation;

export const upkeep = { check_updates, download_update } as const;
