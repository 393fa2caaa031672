import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, createReadStream, mkdirSync, openSync, readdirSync, rmSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { readSettingsFile, ServiceContext, writePrivateFile } from '@orchestrator/common';
import { MiB, OrchestratorError, type ProcessState } from '@orchestrator/proto';
import { birthOf, exists, markName, signal, treeOf } from './process-tree.ts';

const graceMs = 4000;
const killPatienceMs = 20_000;
const logBytes = { kept: 16 * MiB, read: MiB };

interface Identity {
  mark: string;
  pid?: number | undefined;
  birth?: string | undefined;
}

/** Runs programs so that they outlive a crash of ours, and can be found and ended afterwards. */
@Injectable()
export class Spawner implements OnModuleDestroy {
  /** The leaders that we have started, or have seen alive under their recorded identity. */
  private readonly leaders = new Map<string, { pid: number; exitCode?: number | undefined }>();

  private readonly folder: string;

  constructor({ dataDir }: ServiceContext) {
    this.folder = join(dataDir, 'processes');
    mkdirSync(this.folder, { recursive: true });
  }

  async onModuleDestroy(): Promise<void> {
    const ids = readdirSync(this.folder).flatMap((name) => /^(.+)\.json$/.exec(name)?.[1] ?? []);
    await Promise.allSettled(ids.map((id) => this.stop(id)));
  }

  async launch(id: string, program: string, args: string[], env: NodeJS.ProcessEnv): Promise<void> {
    await this.stop(id);
    const mark = randomUUID();
    this.record(id, { mark });
    const log = openSync(this.fileOf(id, 'log'), 'a', 0o600);
    const child = spawn(program, args, {
      cwd: this.folder,
      env: { ...env, [markName]: mark },
      detached: true,
      windowsHide: true,
      stdio: ['ignore', log, log],
    });
    closeSync(log);
    await once(child, 'spawn').catch((error: unknown) => {
      throw new OrchestratorError(
        'conflict',
        `${program} could not be run: ${(error as Error).message}.`,
        'Check that it is a program for this computer.',
      );
    });
    const leader: { pid: number; exitCode?: number | undefined } = { pid: child.pid as number };
    child.once('exit', (code, name) => (leader.exitCode = name === 'SIGKILL' ? 137 : (code ?? undefined))).unref();
    this.leaders.set(id, leader);
    this.record(id, { mark, pid: leader.pid, birth: birthOf(leader.pid) });
  }

  async inspect(id: string, withLog: boolean): Promise<ProcessState> {
    const leader = this.leaderOf(id);
    const alive = leader !== undefined && exists(leader.pid);
    const file = this.fileOf(id, 'log');
    const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    const log =
      withLog && size > 0 ? await text(createReadStream(file, { start: Math.max(0, size - logBytes.read) })) : '';
    if (size > logBytes.kept) truncateSync(file);
    return { alive, ...leader, log };
  }

  /** Resolves once no process of its tree is left. */
  async stop(id: string): Promise<void> {
    const { mark } = this.identityOf(id) ?? {};
    if (!mark) return;
    const leader = this.leaderOf(id)?.pid;
    const since = Date.now();
    for (const pid of treeOf(mark, leader)) signal(pid, 'SIGTERM');
    for (let left = treeOf(mark, leader); left.length > 0; left = treeOf(mark, leader)) {
      const waitedMs = Date.now() - since;
      if (waitedMs > killPatienceMs)
        throw new OrchestratorError(
          'conflict',
          `Process ${left.join(', ')} does not end, even when killed.`,
          "The GPU's driver may be stuck. Restart the computer.",
        );
      if (waitedMs > graceMs) for (const pid of left) signal(pid, 'SIGKILL');
      await sleep(25);
    }
    this.leaders.delete(id);
    for (const kind of ['log', 'json'] as const) rmSync(this.fileOf(id, kind), { force: true });
  }

  private leaderOf(id: string): { pid: number; exitCode?: number | undefined } | undefined {
    const { pid, birth } = this.leaders.has(id) ? {} : (this.identityOf(id) ?? {});
    if (pid && birth && birthOf(pid) === birth) this.leaders.set(id, { pid });
    return this.leaders.get(id);
  }

  private identityOf(id: string): Identity | undefined {
    const saved = readSettingsFile(this.fileOf(id, 'json'));
    return saved ? (JSON.parse(saved) as Identity) : undefined;
  }

  private record(id: string, identity: Identity): void {
    writePrivateFile(this.fileOf(id, 'json'), JSON.stringify(identity));
  }

  private fileOf(id: string, kind: 'json' | 'log'): string {
    return join(this.folder, `${id}.${kind}`);
  }
}
