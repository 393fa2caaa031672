import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ServiceName } from '@orchestrator/proto';
import { eventually } from './eventually.ts';
import type { Stack } from './stack.ts';

/** Leaves only the bus of a stack running. The result starts one service on it, in a process of its own. */
export async function launchApart(stack: Stack, cleanUp: (step: () => Promise<void>) => unknown) {
  const { launcher } = await stack.launch();
  process.kill(launcher.pid, 'SIGKILL');
  await launcher.exited;
  return async (service: ServiceName) => {
    const TMPDIR = mkdtempSync(join(stack.home, service));
    const program = stack.cli(['container', 'run', service], { TMPDIR });
    cleanUp(() => program.end());
    return { program, replica: await eventually(() => readFileSync(join(TMPDIR, 'replica-id'), 'utf8')) };
  };
}
