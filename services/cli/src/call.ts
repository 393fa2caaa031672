import { type Layout, readOwnerToken } from '@orchestrator/common/disk';
import { Client, operationsByName, OrchestratorError, parseInput } from '@orchestrator/proto';
import type { Setup } from './setup.ts';
import { requireStack } from './state/stack-lock.ts';

export function ownerClient(layout: Layout): Client {
  return new Client(requireStack(layout).origin, readOwnerToken(layout));
}

export async function call({ layout }: Setup, name: string | undefined, json: string): Promise<void> {
  if (name === undefined) {
    for (const operation of operationsByName.values())
      console.log(`${operation.name.padEnd(24)}${operation.description}`);
    return;
  }
  const operation = operationsByName.get(name);
  if (!operation)
    throw new OrchestratorError('not_found', `There is no operation ${name}.`, 'Run `call` alone for the list.');
  const input = parseInput(operation, parseJson(json));

  const output = await ownerClient(layout).call(operation, input);
  console.log(JSON.stringify(output, null, 2));
}

function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw new OrchestratorError(
      'invalid_input',
      'The arguments are not JSON.',
      `Write them as in '{"message": "Hello"}'.`,
    );
  }
}
