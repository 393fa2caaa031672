import * as z from 'zod';
import { servingSchema } from './serving.ts';
import { appSchema, updateFileSchema } from './updates.ts';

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

/** Commits for a branch of their own. One with an `author` holds what that step changed. */
export const trailSchema = z.object({
  branch: z.string(),
  commits: z.array(z.object({ message: z.string(), at: z.number(), author: z.string().optional() })),
});
export type Trail = z.infer<typeof trailSchema>;

const basicActions = {
  grant: z.object({
    kind: z.literal('grant'),
    path: z.string(),
    shareWith: z.string().optional().describe('"guests", or a client.'),
  }),
  admit: z.object({ kind: z.literal('admit'), address: z.string() }),
  revoke: z.object({ kind: z.literal('revoke'), path: z.string() }),
  changes: z.object({
    kind: z.literal('changes'),
    writeId: z.string(),
    changeSet: changeSetSchema,
    files: z.array(fileChangeSchema),
    revisable: z.boolean().optional().describe('A rejection with a comment keeps the draft, to be worked on.'),
    trail: trailSchema.optional(),
  }),
  undo: z.object({ kind: z.literal('undo'), writeId: z.string() }),
  command: z.object({
    kind: z.literal('command'),
    changeSet: changeSetSchema,
    command: z.string(),
    network: z.boolean(),
    sandbox: sandboxSchema,
    hostWide: z.boolean().describe('It installs something for the whole computer, which no sandbox can do.'),
    keepsNothing: z.boolean().optional().describe('What it writes in the copy is thrown away.'),
  }),
  tool: z.object({ kind: z.literal('tool'), server: z.string(), tool: z.string(), arguments: z.string() }),
  web: z.object({ kind: z.literal('web'), by: z.enum(['search', 'fetch']), text: z.string() }),
  gate: z.object({
    kind: z.literal('gate'),
    step: z.string(),
    question: z.string(),
    results: z.string().describe('Of the steps before it.'),
    records: z
      .boolean()
      .describe('It waits for a report of what was executed, which whoever started the run may give.'),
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
  fetchUpdate: updateFileSchema.extend({
    kind: z.literal('fetch_update'),
    app: appSchema,
    version: z.string(),
    url: z.string(),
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
  actionSchemas.admit,
  actionSchemas.changes,
  actionSchemas.undo,
  actionSchemas.command,
  actionSchemas.pullRequest,
  actionSchemas.tool,
  actionSchemas.web,
  actionSchemas.gate,
  actionSchemas.download,
  actionSchemas.pull,
  actionSchemas.fetchEngine,
  actionSchemas.fetchUpdate,
  actionSchemas.deleteModel,
  actionSchemas.start,
  actionSchemas.stop,
  actionSchemas.compile,
  actionSchemas.deleteCompiled,
]);
export type Action = z.infer<typeof actionSchema>;
export type ActionOf<Kind extends Action['kind']> = Extract<Action, { kind: Kind }>;

/** Those that a run carries out itself, once it has the ticket. */
export const runActionSchema = z.discriminatedUnion('kind', [
  actionSchemas.command,
  actionSchemas.pullRequest,
  actionSchemas.tool,
  actionSchemas.web,
  actionSchemas.gate,
]);
export type RunAction = z.infer<typeof runActionSchema>;

export function isRunAction(action: Action): action is RunAction {
  return runActionSchema.options.some(({ shape }) => shape.kind.value === action.kind);
}

/** Whether a step stands still until it is decided. */
export function holdsUpStep(action: Action): boolean {
  return isRunAction(action) && action.kind !== 'pull_request';
}

export const ticketSchema = z.object({ id: z.uuid(), expiresAt: z.number(), signature: z.string() });
export type Ticket = z.infer<typeof ticketSchema>;
