import { OrchestratorError } from '@orchestrator/proto';

export function shortId(id: string): string {
  return id.slice(0, 8);
}

/** `matches` are those whose id begins with `start`. */
export function onlyMatch<Item>([found, another]: Item[], noun: string, start: string, nextStep: string): Item {
  if (found && !another) return found;
  throw new OrchestratorError(
    'not_found',
    found ? `More than one id starts with ${start}.` : `There is no ${noun} ${start}.`,
    nextStep,
  );
}
