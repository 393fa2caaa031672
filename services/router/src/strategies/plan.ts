import type { Caller, ChatMessage } from '@orchestrator/proto';
import type { Step } from '../generated/client.ts';
import type { ControlTopic } from '../routing/intent.ts';

export interface Speaker {
  backend: string;
  model: string;
  nickname?: string | undefined;
  /** A specialist's instructions. */
  system?: string | undefined;
  stance?: string | undefined;
  /** A specialist's container image, for its commands. */
  image?: string | undefined;
  onDemand?: boolean | undefined;
}

/** What holds for every step of a run, whatever its strategy. */
interface Briefing {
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
  /** Set for Late's turns. A continuation brings a tool's result for the last question. */
  late?: 'question' | 'continuation' | undefined;
  /** The speakers are not trusted with device output. They get the operator's words, of this and other such turns. */
  blind?: boolean;
}

export interface SinglePlan extends Briefing {
  strategy: 'single';
  speaker: Speaker;
  fallbacks?: Speaker[];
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

/** A strategy and its arguments, fixed when the run is accepted. */
export type Plan =
  | SinglePlan
  | DebatePlan
  | LatePlan
  | (Briefing & { strategy: 'notice'; text: string })
  | (Briefing & { strategy: 'control'; topic: ControlTopic; caller: Caller });

/** With `content` or `error` given, no model is asked. */
export type NextStep = Pick<Step, 'phase'> &
  Partial<Pick<Step, 'seat' | 'round' | 'content' | 'note' | 'finishReason' | 'error' | 'nextStep' | 'approvalId'>>;

export interface Situation {
  /** The user's message. */
  question: string;
  now: number;
  acceptedAt: number;
  /** How long it is since any speaker wrote or ended. */
  quietMs: number;
}

/** Pure functions of the plan and the steps so far, so that a run resumes from its rows alone. */
export interface Strategy<P extends Plan> {
  /** Everyone who may speak. A step's `seat` is a place in this list. */
  speakers?(plan: P): Speaker[];
  /** Asked whenever no step is open. The run is over when it gives none. */
  next(plan: P, steps: readonly Step[], situation: Situation): NextStep[];
  /** Asked often while steps are open, which then hold their text so far. A reason gives up on all of them. */
  reasonToSkip?(plan: P, steps: readonly Step[], situation: Situation): string | undefined;
  /** What follows the user's message in a step's prompt. */
  instructions?(plan: P, step: Step, steps: readonly Step[]): string | undefined;
}
