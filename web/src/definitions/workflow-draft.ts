import { type Definitions, modeOf, stepsOf } from '@orchestrator/proto';

type Settings = Definitions['workflows'][number]['settings'];
type Step = Settings['steps'][number];

/** A step as its form holds it. `needs` are keys, so they hold when a step is renamed or moved. */
export interface StepDraft {
  key: number;
  id: string;
  /** `specialist <id>` or `gate <kind>`. */
  who: string;
  backend: string;
  task: string;
  needs: number[];
}

export interface WorkflowDraft {
  description: string;
  mode: ReturnType<typeof modeOf>;
  steps: StepDraft[];
}

export function workflowDraft(
  settings: Settings = { description: '', steps: [{ specialist: 'planner' }] },
): WorkflowDraft {
  const graph = stepsOf(settings);
  const steps = settings.steps.map(({ id = '', specialist, gate, backend = '', task = '' }, key) => ({
    ...{ key, id, backend, task },
    who: gate ? `gate ${gate}` : `specialist ${specialist ?? ''}`,
    // A sequence's own order is kept here, as the start for a graph.
    needs: (graph[key]?.needs ?? []).map((need) => graph.findIndex((step) => step.id === need)).filter((at) => at >= 0),
  }));
  return { description: settings.description, mode: modeOf(settings), steps };
}

export function nextStep({ steps }: WorkflowDraft): StepDraft {
  const key = Math.max(-1, ...steps.map((step) => step.key)) + 1;
  return {
    key,
    id: '',
    who: 'specialist builder',
    backend: '',
    task: '',
    needs: steps.slice(-1).map((step) => step.key),
  };
}

/** What the steps will be called, in their order. */
export function stepNames({ steps }: WorkflowDraft): string[] {
  return stepsOf({ description: '', steps: steps.map(stepOf) }).map(({ id }) => id);
}

export function workflowSettings(draft: WorkflowDraft): Settings {
  const names = stepNames(draft);
  const steps = draft.steps.map((step) => {
    const needs = step.needs.flatMap((key) => names[draft.steps.findIndex((other) => other.key === key)] ?? []);
    return { ...stepOf(step), ...(draft.mode === 'graph' && needs.length > 0 && { needs }) };
  });
  const isImplied = draft.mode === modeOf({ description: '', steps });
  return { description: draft.description, mode: isImplied ? undefined : draft.mode, steps };
}

function stepOf({ id, who, backend, task }: StepDraft): Step {
  const [kind, name] = who.split(/ (.*)/);
  return {
    id: id.trim() || undefined,
    ...(kind === 'gate' ? { gate: name as Step['gate'] } : { specialist: name, backend: backend || undefined }),
    task: task.trim() || undefined,
  };
}
