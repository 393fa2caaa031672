import type { Step } from '../generated/client.ts';

// A step that has waited for a decision goes on as a new step. Together they are one lineage.

export function lineageOf({ lineage, position }: Pick<Step, 'lineage' | 'position'>): number {
  return lineage ?? position;
}

/** The name under which fs-writer keeps what a step changed. */
export function authorOf(step: Pick<Step, 'runId' | 'lineage' | 'position'>): string {
  return `${step.runId} ${String(lineageOf(step))}`;
}

/** The steps as a strategy sees them: without the lines about approvals, and with a continued step as its latest part. */
export function spoken(steps: readonly Step[]): Step[] {
  const latest = new Map(steps.map((step) => [lineageOf(step), step]));
  return steps.filter((step) => step.phase !== 'approval' && latest.get(lineageOf(step)) === step);
}
