import type { Step } from '../generated/client.ts';

export interface Speaker {
  backend: string;
  model: string;
  nickname?: string | undefined;
}

/** A strategy and its arguments, fixed when the run is accepted. */
export type Plan = { strategy: 'single'; speaker: Speaker } | { strategy: 'notice'; text: string };

/** A step with a speaker asks a model. One with content is the orchestrator's own words. */
export type NextStep = Pick<Step, 'phase'> & (Speaker | { content: string });

/**
 * Given the steps so far, says which come next. It is asked when the run is accepted and whenever a step ends;
 * the run is over when no step is open and it adds none. It does no I/O, so a run resumes from its rows alone.
 */
export function nextSteps(plan: Plan, steps: readonly Step[]): NextStep[] {
  switch (plan.strategy) {
    case 'single':
      return steps.length === 0 ? [{ phase: 'single', ...plan.speaker }] : [];
    case 'notice':
      return steps.length === 0 ? [{ phase: 'control', content: plan.text }] : [];
  }
}
