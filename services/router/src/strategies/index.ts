import { foldName } from '@orchestrator/proto';
import type { Step } from '../generated/client.ts';
import { debate } from './debate.ts';
import { late } from './late.ts';
import type { Plan, SinglePlan, Speaker, Strategy } from './plan.ts';
import { team } from './team/team.ts';
import { nextSpeaker, retriedAt } from './tries.ts';
import { workflow } from './workflow.ts';

const lineUp = ({ speaker, fallbacks = [] }: SinglePlan): Speaker[] => [speaker, ...fallbacks];

const strategies: { [P in Plan as P['strategy']]: Strategy<P> } = {
  single: {
    speakers: lineUp,
    next: (plan, steps, { halt }) => {
      const tries = steps.filter(({ position }) => position > retriedAt(steps));
      const seat =
        !halt && tries.every(({ status }) => status === 'error') ? nextSpeaker(lineUp(plan), tries) : undefined;
      return seat === undefined ? [] : [{ phase: 'single', seat }];
    },
  },
  notice: { next: ({ text }, steps) => (steps.length === 0 ? [{ phase: 'control', content: text }] : []) },
  control: { next: (_plan, steps) => (steps.length === 0 ? [{ phase: 'control' }] : []) },
  debate,
  late,
  workflow,
  team,
};

/** A retry casts a graph anew, so there a seat means nothing once its step has been opened. */
export function speakerOfStep(plan: Plan, { seat, role, backend }: Step): Speaker | undefined {
  const strategy = strategyOf(plan);
  const speakers = strategy.speakers?.(plan) ?? [];
  if (!strategy.graph) return speakers[seat ?? 0];
  const players = speakers.filter(({ specialist }) => foldName(specialist ?? '') === foldName(role ?? ''));
  return players.find((speaker) => speaker.backend === backend) ?? players[0];
}

export function strategyOf(plan: Plan): Strategy<Plan> {
  return strategies[plan.strategy];
}
