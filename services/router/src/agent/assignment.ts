import type { ChatMessage, Tool } from '@orchestrator/proto';
import type { Step } from '../generated/client.ts';
import type { Completion } from '../replies/read-reply.ts';
import type { Journal } from '../runs/journal.ts';
import type { Form } from '../strategies/plan.ts';
import type { AgentTool } from '../tools/tool.ts';
import type { RequestApproval, Resume } from './permits.ts';
import type { Workspace } from './workspace.ts';

export type Access = 'none' | 'read' | 'edit' | 'run';

export interface ModelTurn {
  transcript: ChatMessage[];
  tools?: Tool[] | undefined;
  briefing?: string | undefined;
  /** Files that it is given without asking. */
  shown?: string | undefined;
  schema?: Form['schema'] | undefined;
}

/** What the agent loop needs of the step that it works for. */
export interface Assignment {
  step: Step;
  message: string;
  workspace: Workspace | undefined;
  access: Access;
  tools: AgentTool[];
  /** How to use the tools that are not about files. */
  briefing: string | undefined;
  /** The files to show, to any model or to one that cannot look for itself. */
  show: (canLook: boolean) => Promise<string | undefined>;
  form: Form | undefined;
  soleFile: string | undefined;
  /** A draft that may be adopted as it stands, so that its edits have to be in its text. */
  proposesInText: boolean;
  /** False where a later step offers the changes of the whole run. */
  offersChanges: boolean;
  /** Nobody reads along, so a model that has lost its way is a failure and not a remark. */
  isUnattended: boolean;
  /** A stronger model is waiting, so this one gets less patience. */
  mayEscalate: boolean;
  resume: Resume | undefined;
  signal: AbortSignal;
  journal: Journal;
  /** `own` is an agent that reaches the change set by itself. */
  toolUse: () => Promise<'calls' | 'none' | 'own'>;
  ask: (turn: ModelTurn) => Promise<Completion & { text: string; sawAllResults: boolean }>;
  request: RequestApproval;
}
