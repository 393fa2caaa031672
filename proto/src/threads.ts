import * as z from 'zod';
import { pendingApprovalSchema } from './approvals.ts';
import { attachmentSchema } from './attachments.ts';

export const runStatusSchema = z.enum(['queued', 'running', 'waiting', 'finished', 'error', 'cancelled']);
export type RunStatus = z.infer<typeof runStatusSchema>;

const activitySchema = z.object({
  tool: z.string(),
  subject: z.string(),
  status: z.enum(['running', 'waiting', 'done', 'failed']),
  output: z.string().optional().describe("A command's latest output, or why the call failed."),
});
export type Activity = z.infer<typeof activitySchema>;

export const messageSchema = z.object({
  id: z.string(),
  runId: z.string(),
  turn: z.number().describe('Counts from 1. A turn is one user message and its replies.'),
  afterTurn: z
    .number()
    .optional()
    .describe('On a user message that does not follow the turn before it: the turn that it does follow, or 0.'),
  attachments: z.array(attachmentSchema).optional(),
  position: z.number().describe('Order within the turn; the user message is 0.'),
  lineage: z.number().optional().describe('The position at which this reply began, before any wait for Approve.'),
  role: z.enum(['user', 'assistant']),
  status: z.enum(['thinking', 'streaming', 'finished', 'error']),
  content: z.string(),
  createdAt: z.number(),
  speaker: z.string().optional().describe('A backend id, or "orchestrator".'),
  label: z.string().optional(),
  nickname: z.string().optional(),
  hasLogo: z.boolean().optional(),
  logoUrl: z.string().optional(),
  phase: z
    .enum(['single', 'debate', 'synthesis', 'control', 'approval', 'task', 'check', 'gate', 'report'])
    .optional()
    .describe('A `debate` message is a draft, and `task`, `check` and `gate` lead up to a `report`.'),
  round: z.number().optional(),
  stance: z.string().optional(),
  routeReason: z.string().optional().describe('Why the message went to these speakers.'),
  note: z.string().optional().describe('How a debate reached this answer, and who dissented.'),
  activity: z.array(activitySchema).optional().describe('The tools that it has used.'),
  approvalId: z.string().optional(),
  suggestedAction: z
    .object({ label: z.string(), action: z.literal('add_allowed_dir'), payload: z.object({ path: z.string() }) })
    .optional(),
  fromLate: z.boolean().optional(),
  hasExtraContext: z.boolean().optional().describe('The model was sent more with it than is shown.'),
  deviceOutput: z.string().optional().describe('What Late sent with the message. For the owner only.'),
  reasoning: z.string().optional(),
  attempt: z.number().optional().describe('Rises when the reply starts over after a crash.'),
  revision: z.number().optional().describe('Rises, within an attempt, when text already sent is rearranged.'),
  thinkingPhase: z
    .enum([
      'queued',
      'slot',
      'loading',
      'waiting',
      'reading',
      'resuming',
      'reasoning',
      'writing',
      'working',
      'restart',
      'storage',
    ])
    .optional(),
  reading: z
    .object({ share: z.number(), msLeft: z.number().optional() })
    .optional()
    .describe('How much of the prompt the model has read, if its engine says.'),
  thinkingStartedAt: z.number().optional(),
  finishReason: z.enum(['complete', 'length', 'filtered', 'stopped', 'skipped', 'paused']).optional(),
  chip: z.string().optional().describe('Why the reply ended early, in words.'),
  error: z.string().optional(),
  nextStep: z.string().optional(),
  promptTokens: z.number().optional(),
  completionTokens: z.number().optional(),
  durationMs: z.number().optional(),
  firstTokenMs: z.number().optional(),
  tokensPerSecond: z.number().optional().describe('From the first token on.'),
  contextUsed: z.number().optional().describe('The tokens of its last prompt and reply.'),
  contextTokens: z.number().optional().describe("The size of the model's context, if that is known."),
  deviceOutputCut: z.boolean().optional().describe("Only the end of the device output fitted the model's context."),
  omittedTurns: z.number().optional().describe("How many of the oldest turns did not fit the model's context."),
});
export type Message = z.infer<typeof messageSchema>;
export type FinishReason = NonNullable<Message['finishReason']>;

export type TextField = 'content' | 'reasoning';

/** A closer that opens its reply with this calls a critique round, and gives no answer yet. */
export const disputeMark = 'DISPUTE:';

export function isDispute({
  phase,
  round,
  content,
}: Pick<Message, 'phase' | 'content'> & { round?: number | null | undefined }): boolean {
  // A draft that was adopted as the answer belongs to no round.
  return (
    phase === 'synthesis' &&
    Boolean(round) &&
    content
      .slice(0, 32)
      .replaceAll(/[\s*#_]/g, '')
      .toUpperCase()
      .startsWith(disputeMark)
  );
}

/** A closer's reply that is still too short to tell an answer from a call for another round. */
export function mayBecomeDispute(message: Pick<Message, 'phase' | 'status' | 'content'>): boolean {
  return message.phase === 'synthesis' && isOpen(message) && message.content.length < 24;
}

export const thinkingPhaseInWords: Record<NonNullable<Message['thinkingPhase']>, string> = {
  queued: 'Queued',
  slot: 'Waiting for the backend to be free',
  loading: 'Loading the model',
  waiting: 'Waiting for the model',
  reading: 'Reading the prompt',
  resuming: 'Starting over after an interruption',
  reasoning: 'Thinking',
  writing: 'Writing',
  working: 'Using tools',
  restart: 'Waiting for a service to restart',
  storage: 'Waiting to save: the disk is full or busy',
};

export function isOpen({ status }: Pick<Message, 'status'>): boolean {
  return status === 'thinking' || status === 'streaming';
}

export const threadSummarySchema = z.object({
  id: z.string(),
  title: z.string(),
  pin: z.string(),
  model: z.string().optional(),
  agents: z.array(z.string()),
  workspaceDir: z.string().optional().describe('The folder that the last message was about. Empty if none is wanted.'),
  busy: z.boolean(),
  localOnly: z.boolean().describe('Only local backends may answer: it was marked so, or holds device output.'),
  isChat: z.boolean().describe('False for the thread of a dispatch, workflow or team, which list_runs shows.'),
  fromGuest: z.boolean().describe('Guests at the same address can read it.'),
  fromClient: z.boolean().describe('The holder of a client key started it, and can read it.'),
  lastRunId: z.string(),
  lastBackend: z.string().optional(),
  createdAt: z.number(),
  updatedAt: z.number(),
});
export type ThreadSummary = z.infer<typeof threadSummarySchema>;

export const threadSchema = threadSummarySchema.extend({
  messages: z.array(messageSchema),
  earlierBefore: z
    .number()
    .optional()
    .describe('Set when there are earlier turns: pass it to chat_get as before_turn.'),
  approvalRequired: z.boolean(),
  pendingApproval: pendingApprovalSchema.optional(),
  note: z.string().optional(),
});
export type Thread = z.infer<typeof threadSchema>;
