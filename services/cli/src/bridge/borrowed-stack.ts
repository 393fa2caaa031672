import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment, Layout } from '@orchestrator/common/disk';
import { OrchestratorError } from '@orchestrator/proto';
import { runningStack } from '../state/stack-lock.ts';

const startPatienceMs = 60_000;

/** The stack that is running, or else one that is started for this command and ends with it. */
export class BorrowedStack {
  private finding: Promise<string> | undefined;
  private answering: number | undefined;
  private child: ChildProcess | undefined;

  constructor(
    private readonly layout: Layout,
    private readonly environment: Environment,
  ) {}

  origin(): Promise<string> {
    return (this.finding ??= this.find().finally(() => (this.finding = undefined)));
  }

  /** Stops the stack, if it was started here. */
  async giveBack(): Promise<void> {
    if (!this.child?.connected) return;
    this.child.disconnect();
    await once(this.child, 'exit');
  }

  private async find(): Promise<string> {
    let failure: string | undefined;
    let started = false;
    for (const giveUpAt = Date.now() + startPatienceMs; Date.now() < giveUpAt;) {
      const stack = runningStack(this.layout);
      if (stack && (stack.pid === this.answering || (await answers(stack.origin)))) {
        this.answering = stack.pid;
        return stack.origin;
      }
      // Another bridge may have won the race to start one.
      if (!stack && failure !== undefined) break;
      if (!stack && !started) void this.start().then((complaint) => (failure = complaint));
      started ||= !stack;
      await sleep(50);
    }
    throw new OrchestratorError(
      'unavailable',
      'Agent Orchestrator could not be started.',
      failure?.trim() || `Run ${this.layout.command('start')} to see why.`,
    );
  }

  /** Resolves, with what it complained of, if the stack ends. It stops when its channel to us closes. */
  private async start(): Promise<string> {
    const child = fork(join(this.layout.distDir, 'cli.js'), ['start'], {
      env: this.environment,
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    this.child = child;
    const [complaint] = await Promise.all([child.stderr ? text(child.stderr) : '', once(child, 'exit')]);
    return complaint;
  }
}

function answers(origin: string): Promise<boolean> {
  return fetch(`${origin}/mcp/health`).then(
    ({ ok }) => ok,
    () => false,
  );
}
