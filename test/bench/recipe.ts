import { randomUUID } from 'node:crypto';
import type { Arguments, Operations } from '@orchestrator/proto';
import type { Doors } from '../support/doors.ts';

type Name = keyof Operations;

/** How an operation is called: its function makes ready what the call needs, untimed, and gives the arguments. */
export type Recipe = {
  [N in Name]: [N, () => Arguments<Operations[N]> | Promise<Arguments<Operations[N]>>, string?];
}[Name];

export const fresh = () => `n${randomUUID().slice(0, 8)}`;

/** Makes something through `operation`, for a call that takes it away. */
export const makerOn =
  (stack: Doors) =>
  async <N extends Name, Input extends Arguments<Operations[N]>>(operation: N, input: Input) => {
    await stack.call(operation, input);
    return input;
  };
