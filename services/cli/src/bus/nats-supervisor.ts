import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '@orchestrator/common';
import { type Layout, readSettingsFile, writePrivateFile } from '@orchestrator/common/disk';
import { OrchestratorError } from '@orchestrator/proto';
import { natsConfigFile } from './nats-config.ts';
import { busAnswers } from './probe.ts';

const restartDelayMs = 300;

const natsPidFile = (layout: Layout): string => join(layout.serviceDir('nats'), 'nats.pid');

/** Runs nats-server as a child, and starts it again if it dies. */
export class NatsSupervisor {
  private child: ChildProcess | undefined;
  private stopped = false;

  constructor(
    private readonly program: string,
    private readonly layout: Layout,
    private readonly log: Logger,
  ) {
    process.once('exit', () => this.child?.kill('SIGKILL'));
  }

  async start(): Promise<void> {
    await this.spawn();
    void this.supervise();
  }

  /** From now on it is not restarted. */
  letEnd(): void {
    this.stopped = true;
  }

  async stop(): Promise<void> {
    if (this.child?.kill()) await once(this.child, 'exit');
    rmSync(natsPidFile(this.layout), { force: true });
  }

  private async supervise(): Promise<void> {
    for (;;) {
      if (this.child) await once(this.child, 'exit');
      // Also lets our own signal handler go first when Ctrl-C has reached both of us.
      await sleep(restartDelayMs);
      if (this.stopped) return;
      this.log.warn('nats-server ended; starting it again');
      await this.spawn().catch((error: unknown) => {
        this.log.error((error as Error).message);
      });
    }
  }

  private spawn(): Promise<void> {
    const child = spawn(this.program, ['--config', natsConfigFile(this.layout)], {
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    this.child = child;
    writePrivateFile(natsPidFile(this.layout), String(child.pid));
    return new Promise((resolve, reject) => {
      let lastLine = 'no output';
      createInterface({ input: child.stderr }).on('line', (line) => {
        lastLine = line;
        this.log[/\[(ERR|FTL)\]/.test(line) ? 'warn' : 'debug']({ service: 'nats' }, line);
        if (line.includes('Server is ready')) resolve();
      });
      child.once('error', (error) => (lastLine = error.message));
      child.once('exit', () => (this.child = undefined));
      child.once('close', () => {
        const nextStep = 'It must be version 2.9 or later. AGENT_ORCHESTRATOR_NATS_SERVER names another.';
        reject(new OrchestratorError('internal', `${this.program} did not start: ${lastLine}`, nextStep));
      });
    });
  }
}

/**
 * The bus of a launcher that was killed outright. No launcher may be running. Ids are reused, so the recorded one
 * is trusted only while a bus accepts our password, and is forgotten otherwise.
 */
export async function orphanedBusPid(layout: Layout): Promise<number | undefined> {
  const pid = Number(readSettingsFile(natsPidFile(layout)));
  if (pid && (await busAnswers(layout))) return pid;
  rmSync(natsPidFile(layout), { force: true });
  return undefined;
}

export async function endOrphanedBus(layout: Layout): Promise<void> {
  const pid = await orphanedBusPid(layout);
  if (pid) process.kill(pid, 'SIGKILL');
  while (await orphanedBusPid(layout)) await sleep(20);
}
