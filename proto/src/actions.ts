import * as z from 'zod';
import { servingSchema } from './serving.ts';

/** `before` and `after` are SHA-256 digests of the content, and null where there is no file. */
export const fileChangeSchema = z.object({
  path: z.string(),
  before: z.string().nullable(),
  after: z.string().nullable(),
  mode: z.number().nullable().describe('Null keeps the mode that the file has.'),
});
export type FileChange = z.infer<typeof fileChangeSchema>;

/** A draft over a granted folder. A thread has one for each folder, so its runs cannot fork it. */
export const changeSetSchema = z.object({ threadId: z.string(), root: z.string() });
export type ChangeSetRef = z.infer<typeof changeSetSchema>;

export const sandboxSchema = z.object({
  kind: z.enum(['container', 'bubblewrap', 'none']),
  image: z.string().optional(),
});
export type Sandbox = z.infer<typeof sandboxSchema>;

const basicActions = {
  grant: z.object({
    kind: z.literal('grant'),
    path: z.string(),
    shareWith: z.string().optional().describe('"guests", or a client.'),
  }),
  revoke: z.object({ kind: z.literal('revoke'), path: z.string() }),
  changes: z.object({
    kind: z.literal('changes'),
    writeId: z.string(),
    changeSet: changeSetSchema,
    files: z.array(fileChangeSchema),
  }),
  undo: z.object({ kind: z.literal('undo'), writeId: z.string() }),
  command: z.object({
    kind: z.literal('command'),
    changeSet: changeSetSchema,
    command: z.string(),
    network: z.boolean(),
    sandbox: sandboxSchema,
    hostWide: z.boolean().describe('It installs something for the whole computer, which no sandbox can do.'),
  }),
  download: z.object({
    kind: z.literal('download'),
    modelId: z.string(),
    hfRepo: z.string(),
    revision: z.string().describe('A commit.'),
    files: z.array(z.string()),
    bytes: z.number(),
    dest: z.string(),
  }),
  pull: z.object({ kind: z.literal('pull'), model: z.string(), origin: z.string().describe("Ollama's.") }),
  fetchEngine: z.object({
    kind: z.literal('fetch_engine'),
    engine: z.enum(['llamacpp', 'ollama']),
    version: z.string(),
    archives: z.array(z.object({ url: z.string(), bytes: z.number(), sha256: z.string() })),
  }),
  deleteModel: z.object({ kind: z.literal('delete_model'), modelId: z.string(), dest: z.string() }),
  pullRequest: z.object({ kind: z.literal('pull_request'), repoUrl: z.string(), branch: z.string() }),
  stop: z.object({
    kind: z.literal('stop'),
    backends: z.array(z.string()),
    remove: z.boolean().describe('From the config too.'),
    compile: z.boolean().optional().describe("late-infer's too."),
  }),
  compile: z.object({ kind: z.literal('compile'), model: z.string() }),
  deleteCompiled: z.object({ kind: z.literal('delete_compiled'), model: z.string() }),
};

export const actionSchemas = {
  ...basicActions,
  start: z.object({
    kind: z.literal('start'),
    serving: servingSchema,
    replaces: z.array(z.string()),
    fetches: z.array(z.union([basicActions.download, basicActions.fetchEngine])),
    pullsImage: z.string().optional(),
  }),
};

/** Whatever has an effect outside the orchestrator. A service does one only against a ticket for exactly it. */
export const actionSchema = z.discriminatedUnion('kind', [
  actionSchemas.grant,
  actionSchemas.revoke,
  actionSchemas.changes,
  actionSchemas.undo,
  actionSchemas.command,
  actionSchemas.pullRequest,
  actionSchemas.download,
  actionSchemas.pull,
  actionSchemas.fetchEngine,
  actionSchemas.deleteModel,
  actionSchemas.start,
  actionSchemas.stop,
  actionSchemas.compile,
  actionSchemas.deleteCompiled,
]);
export type Action = z.infer<typeof actionSchema>;
export type ActionOf<Kind extends Action['kind']> = Extract<Action, { kind: Kind }>;

export const ticketSchema = z.object({ id: z.uuid(), expiresAt: z.number(), signature: z.string() });
export type Ticket = z.infer<typeof ticketSchema>;
