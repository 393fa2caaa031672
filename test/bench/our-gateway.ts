import { Program } from '../support/program.ts';
import { repository, Stack } from '../support/stack.ts';
import type { Endpoint } from './completions.ts';
import type { Gateway } from './peers.ts';

/** A stack in front of `upstream` that has been started once, as a user's would have. */
export async function prepareStack({ baseUrl, model }: Endpoint) {
  const stack = await Stack.start({ backends: { box: { type: 'llamacpp', baseUrl, model } } });
  await stack.launcher.end('SIGINT');
  return stack;
}

export function npmStart(stack: Stack): Gateway {
  stack.launcher = new Program('npm', ['start'], { cwd: repository, env: stack.env });
  const headers = { authorization: `Bearer ${stack.token}` };
  return { name: 'ours', baseUrl: `${stack.origin}/v1`, model: 'box', headers, program: stack.launcher };
}
