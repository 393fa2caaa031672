import {
  foldName,
  graphFaults,
  inDependencyOrder,
  type Input,
  limits,
  modeOf,
  type Operations,
  OrchestratorError,
  stepsOf,
  type Workflow,
} from '@orchestrator/proto';
import { castFor, exists, unknownSpecialist, type Wish } from '../routing/casting.ts';
import { type Choice, chooseSpecialists } from '../routing/choose-specialists.ts';
import { addresseeOf, type Roster, specialistNamed } from '../routing/names.ts';
import type { Cast, Plan, SinglePlan, TeamPlan, WorkflowPlan } from '../strategies/plan.ts';
import { inParts } from '../strategies/team/task-list.ts';
import { partOf } from '../strategies/workflow.ts';
import { titleOf } from '../threads/question.ts';

// From what is asked for to a plan whose every part has a model that is ready.

export async function dispatchPlan(roster: Roster, name: string, wish: Wish): Promise<SinglePlan> {
  const [speaker, ...fallbacks] = await castFor(roster, name, wish);
  return {
    strategy: 'single',
    kind: 'dispatch',
    speaker,
    fallbacks,
    asked: { name, backend: wish.backend, model: wish.model },
  };
}

/** Why a workflow cannot run, whatever models are ready. */
export function workflowProblem(roster: Roster, workflow: Workflow): string | undefined {
  const steps = stepsOf(workflow);
  const unknown = steps.flatMap(({ specialist }) =>
    specialist && !exists(roster, specialist) ? `there is no specialist "${specialist}"` : [],
  );
  return [...new Set([...unknown, ...graphFaults(steps)])].slice(0, 5).join('; ') || undefined;
}

export function workflowNamed({ settings: { workflows } }: Roster, name: string): [string, Workflow] {
  const found = Object.entries(workflows).find(([id]) => foldName(id) === foldName(name));
  if (found) return found;
  throw new OrchestratorError(
    'not_found',
    `There is no workflow "${name}".`,
    `Use one of: ${Object.keys(workflows).join(', ')}.`,
  );
}

export function workflowPlan(
  roster: Roster,
  [id, workflow]: [string, Workflow],
  stopOnError: boolean,
  wish: Wish,
): Promise<WorkflowPlan> {
  const problem = workflowProblem(roster, workflow);
  if (problem)
    throw new OrchestratorError(
      'invalid_input',
      `The workflow ${id} cannot run: ${problem}.`,
      'Mend it in agents.config.yaml.',
    );
  const nodes = inDependencyOrder(stepsOf(workflow)).map((step) => ({ ...step, needs: [...step.needs] }));
  return recast(
    roster,
    {
      strategy: 'workflow',
      kind: 'workflow',
      workflow: id,
      nodes,
      cast: {},
      inSequence: modeOf(workflow) === 'sequence',
      stopOnError,
    },
    wish,
  );
}

export function teamPlan(
  roster: Roster,
  text: string,
  input: Input<Operations['run_team']>,
  wish: Wish,
): Promise<TeamPlan> {
  if (text.length > limits.planCharacters)
    throw new OrchestratorError(
      'too_large',
      `The plan is over the limit of ${String(limits.planCharacters)} characters.`,
      'Split it into several.',
    );
  const { coders, gitTrail, ...team } = roster.settings.team;
  const plan: TeamPlan = {
    ...team,
    strategy: 'team',
    kind: 'team',
    title: titleOf(/^#{1,3} +(\S.*)/m.exec(text)?.[1] ?? text),
    parts: inParts(text),
    coders: coders.map((id) => ({ id, description: specialistNamed(roster, id)?.[1].description ?? '' })),
    cast: {},
    givenTestCommand: input.test_command,
    gitTrail: input.git_trail ?? gitTrail,
  };
  return recast(roster, plan, wish);
}

/** The same plan, with the models that the config gives it now. */
export async function recast<P extends Plan>(roster: Roster, plan: P, wish: Wish): Promise<P> {
  if (plan.strategy === 'single') {
    const { name = plan.speaker.backend, ...asked } = plan.asked ?? {};
    return { ...plan, ...(await dispatchPlan(roster, name, { ...wish, ...asked })) };
  }
  const parts: { specialist?: string | undefined; backend?: string | undefined }[] =
    plan.strategy === 'workflow'
      ? plan.nodes
      : plan.strategy === 'team'
        ? [plan.planner, ...plan.coders.map(({ id }) => id), plan.reviewer].map((specialist) => ({ specialist }))
        : [];
  const cast: Cast = {};
  for (const part of parts)
    if (part.specialist)
      cast[partOf(part)] ??= await castFor(roster, part.specialist, { ...wish, backend: part.backend });
  return {
    ...plan,
    cast,
    ...(plan.strategy === 'team' && { testCommand: plan.givenTestCommand ?? roster.settings.team.testCommand }),
  };
}

/** Among the specialists that have a model ready. The owner's own come before those that are built in. */
export async function specialistsFor(roster: Roster, task: string, wish: Wish): Promise<Choice> {
  const { name } = addresseeOf(task) ?? {};
  if (name) {
    const [id] = specialistNamed(roster, name) ?? [];
    if (!id) throw unknownSpecialist(roster, name);
    return { specialists: [id], reason: `The task is addressed to ${id}.` };
  }
  const all = Object.entries(roster.settings.specialists);
  const casts = await Promise.allSettled(all.map(([id]) => castFor(roster, id, wish)));
  const ready = all.filter((_, index) => casts[index]?.status === 'fulfilled');
  const [own] = ready.find(([id]) => !roster.settings.builtIn.includes(id)) ?? [];
  return chooseSpecialists(task, ready.length > 0 ? ready : all, own ?? 'builder');
}
