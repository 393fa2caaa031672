import { setTimeout as sleep } from 'node:timers/promises';
import { OrchestratorError } from '@orchestrator/proto';
import { endOrphanedBus } from '../bus/nats-supervisor.ts';
import type { Setup } from '../setup.ts';
import { runningStack } from '../state/stack-lock.ts';
import { askToStop } from './stop-request.ts';

const graceMs = 10_000;

export async function stop({ layout }: Setup, say: (words: string) => void = console.log): Promise<void> {
  const stack = runningStack(layout);
  if (stack?.startedBy === 'compose') {
    throw new OrchestratorError(
      'conflict',
      'This stack runs under docker compose.',
      'Stop it with `docker compose down`.',
    );
  }
  if (stack) {
    askToStop(layout, stack.pid);
    const killAt = Date.now() + graceMs;
    while (runningStack(layout)?.pid === stack.pid) {
      if (Date.now() > killAt) process.kill(stack.pid, 'SIGKILL');
      await sleep(50);
    }
  }
  if (!runningStack(layout)) await endOrphanedBus(layout);
  say(stack ? 'Agent Orchestrator has stopped.' : 'Agent Orchestrator is not running.');
}
