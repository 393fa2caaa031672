import type { Attachment, Budget, Caller, ChatMessage, RunKind, RunTask, Trail } from '@orchestrator/proto';
import type { Step } from '../generated/client.ts';
import type { ControlTopic } from '../routing/intent.ts';

/** What a specialist gives the model that stands in for it. */
export interface Role {
  specialist?: string | undefined;
  system?: string | undefined;
  /** The container image for its commands. */
  image?: string | undefined;
  /** Tool packs and tool servers. Unset, it has the engineering pack. */
  tools?: string[] | undefined;
  readOnly?: boolean | undefined;
}

export interface Speaker extends Role {
  backend: string;
  model: string;
  nickname?: string | undefined;
  stance?: string | undefined;
  onDemand?: boolean | undefined;
  mayEscalate?: boolean | undefined;
  /** Asked only after another has lapsed, and not after a failure of its server. */
  escalation?: boolean | undefined;
}

/** What holds for every step of a run, whatever its strategy. */
interface Briefing {
  /** Unset for a chat. */
  kind?: RunKind;
  budget?: Budget;
  /** For a follow-up. */
  follows?: { runId: string; title: string };
  /** Why the message was routed so. */
  reason?: string | undefined;
  system?: string | undefined;
  /** From a client of the OpenAI API, which keeps its own history. */
  earlier?: ChatMessage[] | undefined;
  parameters?: Record<string, unknown> | undefined;
  /** Who sent the message. Folders and approvals go by their rights. */
  caller?: Caller;
  /** The granted folder that the models may read and propose changes to. */
  folder?: string | undefined;
  /** A folder that the message names, and the owner could grant. */
  grantable?: string | undefined;
  repository?: { url: string; branch?: string | undefined } | undefined;
  noPullRequest?: boolean;
  attachments?: Attachment[] | undefined;
  /** Set for Late's turns. A continuation brings a tool's result for the last question. */
  late?: 'question' | 'continuation' | undefined;
  /** The speakers are not trusted with device output. They get the operator's words, of this and other such turns. */
  blind?: boolean;
}

export interface SinglePlan extends Briefing {
  strategy: 'single';
  speaker: Speaker;
  fallbacks?: Speaker[];
  /** What a dispatch named, so that a retry can choose afresh. */
  asked?: { name: string; backend?: string | undefined; model?: string | undefined };
}

export interface Panel extends Briefing {
  seats: Speaker[];
  /** Unset, the first seat that has answered closes. */
  closer?: Speaker | undefined;
}

export interface DebatePlan extends Panel {
  strategy: 'debate';
  maxRounds: number;
  stallMs: number;
  /** Only the closer can change files, so no draft will do as the answer. */
  alwaysCloses?: boolean;
}

export interface LatePlan extends Panel {
  strategy: 'late';
  /** Asked one by one if no seat answers. */
  spares: Speaker[];
  budgetMs: number;
  graceMs: number;
  notice?: string;
}

/** For each part that is to be played, who is asked, in order. */
export type Cast = Record<string, Speaker[]>;

export interface WorkflowNode {
  id: string;
  needs: string[];
  specialist?: string | undefined;
  backend?: string | undefined;
  task?: string | undefined;
  gate?: 'approve' | 'record' | undefined;
}

export interface WorkflowPlan extends Briefing {
  strategy: 'workflow';
  workflow: string;
  /** Each after those that it needs. */
  nodes: WorkflowNode[];
  cast: Cast;
  /** A step is given the results of all before it, and not only of those that it needs. */
  inSequence: boolean;
  stopOnError: boolean;
}

export interface TeamPlan extends Briefing {
  strategy: 'team';
  title: string;
  /** The goal, or the plan in parts that a small model can take. */
  parts: string[];
  planner: string;
  coders: { id: string; description: string }[];
  reviewer: string;
  cast: Cast;
  /** Empty for none. Unset, it is looked for in the project. */
  testCommand?: string | undefined;
  /** By the caller, in place of the config's. */
  givenTestCommand?: string | undefined;
  maxReworks: number;
  parallel: number;
  gitTrail: boolean;
}

/** A strategy and its arguments, fixed when the run is accepted. */
export type Plan =
  | SinglePlan
  | DebatePlan
  | LatePlan
  | WorkflowPlan
  | TeamPlan
  | (Briefing & { strategy: 'notice'; text: string })
  | (Briefing & { strategy: 'control'; topic: ControlTopic; caller: Caller });

/** With `content` or `error` given, no model is asked. */
export type NextStep = Pick<Step, 'phase'> &
  Partial<
    Pick<
      Step,
      | 'seat'
      | 'round'
      | 'content'
      | 'note'
      | 'finishReason'
      | 'error'
      | 'nextStep'
      | 'approvalId'
      | 'task'
      | 'job'
      | 'role'
      | 'result'
    >
  >;

export interface Situation {
  /** The user's message. */
  question: string;
  now: number;
  acceptedAt: number;
  /** How long it is since any speaker wrote or ended. */
  quietMs: number;
  /** Why no more work may begin: a stop, or a budget that is spent. */
  halt?: string | undefined;
}

/** An answer that a program reads. One with a fault is asked for again. */
export interface Form {
  schema: Record<string, unknown>;
  read(text: string): { result: object; outcome: string } | { fault: string };
}

/** How a model's step in a graph differs from a reply in a chat. */
export interface Brief {
  /** In place of the user's message. */
  question?: string;
  /** The most that it may do in the folder. */
  access?: 'none' | 'edit';
  /** Words that name or describe the files to show it from the start. */
  shows?: string;
  /** Files that it must leave alone, each with the task that has it. */
  reserved?: Map<string, string>;
  /** The one file that it is to write, so that a bare code block can be taken as that. */
  soleFile?: string | undefined;
  form?: Form;
}

/** A step that the orchestrator does itself. */
export type Chore =
  | { kind: 'gate'; question: string; results: string; records: boolean; work: readonly Step[] }
  | { kind: 'inspect'; work: Step[] }
  | { kind: 'test'; command: string | undefined; image: string | undefined; hasFailed: boolean }
  | { kind: 'offer'; warning?: string | undefined; trail?: Trail | undefined };

/** Pure functions of the plan and the steps so far, so that a run resumes from its rows alone. */
export interface Strategy<P extends Plan> {
  /** Everyone who may speak. A step's `seat` is a place in this list. */
  speakers?(plan: P): Speaker[];
  /** Asked whenever no step is open, or in a graph whenever one ends. The run is over when none is open and it gives none. */
  next(plan: P, steps: readonly Step[], situation: Situation): NextStep[];
  /** Asked often while steps are open, which then hold their text so far. A reason gives up on all of them. */
  reasonToSkip?(plan: P, steps: readonly Step[], situation: Situation): string | undefined;
  /** What follows the user's message in a step's prompt. */
  instructions?(plan: P, step: Step, steps: readonly Step[]): string | undefined;
  graph?: Graph<P>;
}

/** Of a strategy whose steps run side by side, and end in one report that offers all their changes. */
export interface Graph<P extends Plan> {
  tasks(plan: P, steps: readonly Step[], halt: string | undefined): RunTask[];
  brief(plan: P, step: Step, steps: readonly Step[]): Brief;
  chore(plan: P, step: Step, steps: readonly Step[]): Chore | undefined;
  /** The step that holds the user's comment on the changes, for a task to take up. */
  revise(plan: P, steps: readonly Step[], comment: string): NextStep;
}
