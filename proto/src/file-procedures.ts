import * as z from 'zod';
import {
  actionSchemas,
  changeSetSchema,
  fileChangeSchema,
  runActionSchema,
  sandboxSchema,
  ticketSchema,
} from './actions.ts';
import { fileNoteSchema } from './approvals.ts';
import type { Procedure } from './operation.ts';

/** Lines of a unified diff, each starting with a space, `-` or `+`. `line` is where the model thinks that it begins. */
const hunkSchema = z.object({ line: z.number().optional(), lines: z.array(z.string()) });
export type Hunk = z.infer<typeof hunkSchema>;

const path = z.string();
const editSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('write'), path, content: z.string() }),
  z.object({
    kind: z.literal('replace'),
    path,
    oldText: z.string(),
    newText: z.string(),
    all: z.boolean().optional(),
    wholeLines: z.boolean().optional(),
  }),
  z.object({ kind: z.literal('patch'), path, hunks: z.array(hunkSchema) }),
  z.object({ kind: z.literal('move'), path, to: path }),
  z.object({ kind: z.literal('delete'), path }),
]);
export type Edit = z.infer<typeof editSchema>;

const inSet = z.object({ changeSet: changeSetSchema });
/** `author` is the step at work, whose own changes can then be told from the others'. */
const byAuthor = inSet.extend({ author: z.string().optional() });
const scan = inSet.extend({ path: path.default('.'), glob: z.string().optional(), limit: z.number() });
const proposalSchema = z.object({ files: z.array(fileChangeSchema), notes: z.array(fileNoteSchema) });
export type Proposal = z.infer<typeof proposalSchema>;

const service = 'fs-writer';
const slow = { deadlineMs: 120_000 };
const done = z.literal(true);

/** What fs-writer is asked. Only those that take a ticket change anything outside its own folder. */
export const files = {
  /** Which granted folder a message is about. `cwd` is never swapped for another. */
  chooseFolder: {
    name: 'choose_folder',
    service,
    deadlineMs: 3000,
    input: z.object({ cwd: z.string().optional(), mentioned: z.array(z.string()) }),
    output: z.object({ root: z.string().optional(), note: z.string().optional(), grantable: z.string().optional() }),
  },
  /** The https address of the folder's git remote `origin`, without any login. */
  origin: { name: 'git_origin', service, input: inSet, output: z.string().nullable() },
  /** The real path of a folder that may be granted. */
  checkFolder: { name: 'check_folder', service, input: z.object({ path }), output: z.string() },
  changeGrant: {
    name: 'change_grant',
    service,
    input: z.object({ ticket: ticketSchema, action: z.union([actionSchemas.grant, actionSchemas.revoke]) }),
    output: done,
  },
  list: {
    name: 'list_files',
    service,
    ...slow,
    input: scan,
    output: z.object({ paths: z.array(z.string()), more: z.boolean() }),
  },
  search: {
    name: 'search_files',
    service,
    ...slow,
    input: scan.extend({ pattern: z.string(), ignoreCase: z.boolean().optional() }),
    output: z.object({ matches: z.array(z.object({ path, line: z.number(), text: z.string() })), more: z.boolean() }),
  },
  read: {
    name: 'read_file',
    service,
    input: inSet.extend({
      path,
      startLine: z.number().default(1),
      lines: z.number().optional(),
      characters: z.number().optional(),
    }),
    output: z.object({ text: z.string(), endLine: z.number(), totalLines: z.number(), whole: z.boolean() }),
  },
  /** All of the edits or none. A repeat of `callId` does nothing. */
  edit: {
    name: 'edit_files',
    service,
    ...slow,
    input: byAuthor.extend({ callId: z.string(), edits: z.array(editSchema) }),
    output: done,
  },
  /** What these steps changed, from before the first of them to after the last. Diffs end at `characters`. */
  authored: {
    name: 'authored_changes',
    service,
    ...slow,
    input: inSet.extend({ authors: z.array(z.string()), characters: z.number() }),
    output: z.array(z.object({ path, diff: z.string() })),
  },
  isNew: { name: 'is_new_file', service, input: inSet.extend({ path }), output: z.boolean() },
  /** The start of each text file. It does not count as read. */
  heads: {
    name: 'file_heads',
    service,
    ...slow,
    input: inSet.extend({ paths: z.array(path), characters: z.number() }),
    output: z.array(z.object({ path, text: z.string() })),
  },
  /** The Markdown files in a folder's `plans/` that are not being written. */
  plans: {
    name: 'read_plans',
    service,
    input: z.object({ cwd: path }),
    output: z.array(z.object({ path, text: z.string() })),
  },
  /** Fails, with the reason, if no git trail could be written there. */
  checkTrail: { name: 'check_trail', service, input: z.object({ root: path }), output: done },
  /** Brings a change set up to date with the disk, for review.  */
  propose: {
    name: 'propose_changes',
    service,
    ...slow,
    input: inSet,
    output: proposalSchema,
  },
  /** Takes what has been decided out of a change set. */
  settle: {
    name: 'settle_changes',
    service,
    ...slow,
    input: inSet.extend({ applied: z.array(fileChangeSchema), refused: z.array(fileChangeSchema) }),
    output: done,
  },
  forgetThread: { name: 'forget_thread', service, ...slow, input: z.object({ threadId: z.string() }), output: done },
  diff: { name: 'diff_file', service, ...slow, input: fileChangeSchema, output: z.string() },
  /** `stale` lists the files that are no longer as they were shown. If there are any, nothing was written. */
  apply: {
    name: 'apply_changes',
    service,
    ...slow,
    input: z.object({ ticket: ticketSchema, action: z.union([actionSchemas.changes, actionSchemas.undo]) }),
    output: z.object({ stale: z.array(path), trail: z.string().optional().describe('What came of it.') }),
  },
  /** `folder` is the copy's path on the host. `readOnly` lists installed dependencies, which are not copied, and `hidden` the secret files among them. */
  makeScratch: {
    name: 'make_scratch',
    service,
    deadlineMs: 600_000,
    input: byAuthor,
    output: z.object({ id: z.string(), folder: path, readOnly: z.array(path), hidden: z.array(path) }),
  },
  /** Adds what a command changed in the copy to the change set, if `keep`, and removes the copy. Says what it did. */
  endScratch: {
    name: 'end_scratch',
    service,
    deadlineMs: 600_000,
    input: z.object({ id: z.string(), keep: z.boolean() }),
    output: z.string(),
  },
} as const satisfies Record<string, Procedure>;

/** A decision, as the router needs it to go on with a run. */
export const settlementSchema = z.object({
  approvalId: z.string(),
  runId: z.string(),
  /** Tells one notice about an approval from the next. */
  event: z.string(),
  outcome: z.string(),
  /** Words for the model, which then takes another turn. */
  reply: z.string().optional(),
  permit: z.object({ ticket: ticketSchema, action: runActionSchema }).optional(),
  replacedBy: z.string().optional(),
  /** The run's changes are in neither the draft nor the folder any more. */
  discarded: z.boolean().optional(),
});
export type Settlement = z.infer<typeof settlementSchema>;

export const approvalProcedures = {
  /** Gives a ticket at once for a command that is allowed for the rest of the run. A repeat of `id` adds nothing. */
  request: {
    name: 'request_approval',
    service: 'gateway',
    ...slow,
    input: z.object({
      id: z.uuid(),
      threadId: z.string(),
      runId: z.string(),
      localOnly: z.boolean().optional(),
      wanted: z.union([actionSchemas.changes.omit({ writeId: true, files: true }), runActionSchema]),
      warning: z.string().optional(),
    }),
    output: z.object({ summary: z.string().optional(), ticket: ticketSchema.optional() }),
  },
  /** Takes back what a run no longer waits for: its steps' requests, or its offer of changes. The draft stays. */
  withdraw: {
    name: 'withdraw_approvals',
    service: 'gateway',
    ...slow,
    input: z.object({ runId: z.string(), what: z.enum(['waits', 'changes']) }),
    output: done,
  },
  settle: { name: 'settle_approval', service: 'router', input: settlementSchema, output: done },
  /** For a run that is under way. False if the replica does not hold it. */
  settleHeld: {
    name: 'settle_held',
    service: 'router',
    perReplica: true,
    input: settlementSchema,
    output: z.boolean(),
  },
  chooseSandbox: {
    name: 'choose_sandbox',
    service: 'engine-manager',
    input: z.object({ image: z.string().optional() }),
    output: sandboxSchema,
  },
} as const satisfies Record<string, Procedure>;
