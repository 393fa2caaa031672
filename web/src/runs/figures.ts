import { durationInWords, type RunStep } from '@orchestrator/proto';

const compact = new Intl.NumberFormat(undefined, { notation: 'compact', maximumFractionDigits: 1 });

export function figuresOf(durationMs: number, tokens: number): string {
  return [durationMs >= 50 && durationInWords(durationMs), tokens > 0 && `${compact.format(tokens)} tokens`]
    .filter(Boolean)
    .join(' · ');
}

/** A step that is running counts up to `now`. */
export function figuresOfSteps(steps: RunStep[], now: number): string {
  const durationMs = steps.reduce(
    (sum, step) => sum + (step.status === 'running' ? now - step.startedAt : (step.durationMs ?? 0)),
    0,
  );
  return figuresOf(
    durationMs,
    steps.reduce((sum, { tokens }) => sum + tokens, 0),
  );
}
