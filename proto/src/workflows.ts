import type { Workflow } from './config.ts';
import type { GraphNode } from './graph.ts';

export type WorkflowStep = Omit<Workflow['steps'][number], 'id' | 'needs'> & GraphNode;

export function modeOf({ mode, steps }: Workflow): 'sequence' | 'parallel' | 'graph' {
  if (mode === 'graph' || steps.some(({ needs }) => needs)) return 'graph';
  return mode === 'parallel' ? mode : 'sequence';
}

/** Every mode as a graph. A step with no id is named after its specialist, and numbered if that one has several. */
export function stepsOf(workflow: Workflow): WorkflowStep[] {
  const names = workflow.steps.map(({ id, specialist, gate }) => id ?? specialist ?? gate ?? '');
  const ids = names.map((name, index) => {
    const earlier = names.slice(0, index).filter((other) => other === name).length;
    return earlier > 0 && !workflow.steps[index]?.id ? `${name}-${String(earlier + 1)}` : name;
  });
  const inSequence = modeOf(workflow) === 'sequence';
  return workflow.steps.map((step, index) => ({
    ...step,
    id: ids[index] ?? '',
    needs: inSequence ? ids.slice(Math.max(index - 1, 0), index) : (step.needs ?? []),
  }));
}
