import * as z from 'zod';
import { runStatusSchema } from './threads.ts';

export const runKindSchema = z.enum(['chat', 'dispatch', 'workflow', 'team']);
export type RunKind = z.infer<typeof runKindSchema>;

export const budgetSchema = z.object({ turns: z.number(), tokens: z.number(), seconds: z.number() });
export type Budget = z.infer<typeof budgetSchema>;

export const runSchema = z.object({
  id: z.string(),
  kind: runKindSchema,
  title: z.string(),
  threadId: z.string(),
  status: runStatusSchema,
  specialist: z.string().optional(),
  backend: z.string().optional().describe('The last that was asked.'),
  workflowId: z.string().optional(),
  stepIndex: z.number().optional(),
  text: z.string().describe("The answer, a workflow's merged results, or a team's report."),
  error: z.string().optional(),
  agentId: z.string().optional(),
  cwd: z.string().optional(),
  localOnly: z.boolean(),
  startedBy: z.string().optional().describe('A guest or a client. Absent for the owner.'),
  follows: z.string().optional().describe('The run that it is a follow-up of.'),
  discarded: z.boolean().optional().describe('Its changes were rejected or undone.'),
  tokens: z.number().describe('Prompts and replies, as the servers counted them.'),
  durationMs: z.number(),
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
  approvalRequired: z.boolean().optional(),
  approvalIds: z.array(z.string()).optional().describe('What waits for a decision.'),
  note: z.string().optional(),
});
export type Run = z.infer<typeof runSchema>;

/** Whether a replica is at work on it, or will be. */
export function isUnderWay({ status }: Pick<Run, 'status'>): boolean {
  return status === 'queued' || status === 'running';
}

export const findingSchema = z.object({
  severity: z.enum(['major', 'minor']),
  file: z.string().optional(),
  text: z.string(),
});
export type Finding = z.infer<typeof findingSchema>;

export const runTaskSchema = z.object({
  id: z.string(),
  title: z.string(),
  needs: z.array(z.string()),
  status: z.enum(['pending', 'running', 'waiting', 'finished', 'failed', 'skipped']),
  reason: z.string().optional().describe('Why it failed or was skipped.'),
  files: z.array(z.string()).optional(),
  reworks: z.number().optional(),
  findings: z.array(findingSchema).optional().describe('Of its last check or review.'),
});
export type RunTask = z.infer<typeof runTaskSchema>;

export const runStepSchema = z.object({
  position: z.number(),
  task: z.string().optional(),
  role: z.string().describe('A specialist, or what the orchestrator did itself.'),
  backend: z.string().optional(),
  model: z.string().optional(),
  status: z.enum(['running', 'waiting', 'finished', 'failed', 'stopped']),
  outcome: z.string().optional().describe('In a line: a verdict, or why it failed.'),
  tokens: z.number(),
  startedAt: z.number(),
  durationMs: z.number().optional(),
});
export type RunStep = z.infer<typeof runStepSchema>;

const turnSchema = z.object({ role: z.string(), content: z.string() });

export const runDetailSchema = runSchema.extend({
  history: z.array(turnSchema).describe('The messages and answers of its thread, up to this run.'),
  tasks: z.array(runTaskSchema).describe("A workflow's steps or a team's tasks, each after those that it needs."),
  steps: z.array(runStepSchema),
  canRetry: z.boolean(),
});
export type RunDetail = z.infer<typeof runDetailSchema>;

export const stepDetailSchema = runStepSchema.extend({
  transcript: z.array(turnSchema.extend({ tool: z.string().optional() })),
  diffs: z.array(z.object({ path: z.string(), diff: z.string() })).describe('What it changed in the draft.'),
});
export type StepDetail = z.infer<typeof stepDetailSchema>;

/** Plans that differ only in how they were saved are the same plan. */
export function withoutSpacing(plan: string): string {
  return plan.trim().replaceAll(/\s+/g, ' ');
}
