import * as z from 'zod';
import { problemSchema } from './errors.ts';
import { MiB, sizeInWords } from './limits.ts';
import type { Download } from './models.ts';

export const appSchema = z.enum(['orchestrator', 'late']);
export type App = z.infer<typeof appSchema>;
export const appTitles: Record<App, string> = { orchestrator: 'Orchestrator', late: 'Late' };

export const updateFileSchema = z.object({ name: z.string(), bytes: z.number(), sha256: z.string() });
export type UpdateFile = z.infer<typeof updateFileSchema>;

export const updateSchema = z.object({
  app: appSchema,
  current: z.string().optional().describe("Late's is known only from LATE_CHECKOUT."),
  latest: z.string().optional(),
  notes: z.string().optional().describe('Markdown.'),
  file: updateFileSchema.optional().describe('What download_update would fetch. Absent if there is nothing to fetch.'),
  command: z.string().optional().describe('Updates a checkout or an npm install, for which nothing is downloaded.'),
  problem: problemSchema.optional(),
});
export type Update = z.infer<typeof updateSchema>;

/** An update's `modelId` among the downloads. */
export const updateJobName = (app: App): string => `update:${app}`;

export function fileInWords({ name, bytes }: UpdateFile): string {
  return `${name} (${sizeInWords(bytes / MiB)})`;
}

export function afterDownload(app: App, { dest }: Download): string {
  return app === 'late'
    ? `Late's installer matches its SHA-256, and is saved as \`${dest}\`. Open it to install it.`
    : 'The update matches its SHA-256, and takes effect at the next start. Run `agent-orchestrator stop`, then start it again.';
}
