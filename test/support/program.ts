import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

/** A program in a process group of its own, as a terminal would start it. */
export class Program {
  /** Both streams, as they came. */
  output = '';
  stdout = '';
  readonly exited: Promise<number | null>;
  readonly #child: ChildProcess;

  constructor(command: string, args: string[], options: SpawnOptions = {}) {
    this.#child = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options, detached: true });
    for (const stream of [this.#child.stdout!, this.#child.stderr!]) {
      stream.setEncoding('utf8').on('data', (text: string) => (this.output += text));
    }
    this.#child.stdout!.on('data', (text: string) => (this.stdout += text));
    this.exited = once(this.#child, 'close').then(([code]) => code as number | null);
  }

  get pid() {
    return this.#child.pid!;
  }

  /** Only with `stdio: 'pipe'`. */
  get stdin() {
    return this.#child.stdin!;
  }

  /** Whether any process of the group is left. */
  get alive() {
    return this.signalGroup(0);
  }

  signalGroup(signal: NodeJS.Signals | 0) {
    try {
      return process.kill(-this.pid, signal);
    } catch {
      return false;
    }
  }

  async prints(pattern: RegExp) {
    let ended = false as boolean;
    void this.exited.finally(() => (ended = true));
    for (;;) {
      const match = pattern.exec(this.output);
      if (match) return match;
      if (ended) throw new Error(`It ended without printing ${String(pattern)}:\n${this.output}`);
      await sleep(10);
    }
  }

  async end(signal: NodeJS.Signals = 'SIGKILL') {
    this.signalGroup(signal);
    await this.exited;
  }
}
