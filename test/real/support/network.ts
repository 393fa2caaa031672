import { readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { Program } from '../../support/program.ts';
import { run } from './docker-engine.ts';
import { findTool } from './find-tool.ts';

/** A network namespace, which lasts as long as the process that holds it. */
export class Computer {
  readonly holder = new Program('unshare', ['--net', 'sh', '-c', 'ip link set lo up && echo ready && exec sleep 600']);

  /** Two with a cable between them, and these addresses at its ends. */
  static async pair(...ends: [string[], string[]]) {
    const computers = [new Computer(), new Computer()] as const;
    for (const { holder } of computers) {
      await holder.prints(/ready/);
      if (readlinkSync(`/proc/${holder.pid}/ns/net`) === readlinkSync('/proc/self/ns/net'))
        throw new Error('It has no network of its own.');
    }
    await computers[0].sh(`ip link add eth0 type veth peer name eth0 netns ${computers[1].holder.pid}`);
    for (const [end, computer] of computers.entries()) {
      for (const address of ends[end]!)
        await computer.sh(`ip address add ${address} dev eth0 ${address.includes(':') ? 'nodad' : ''}`);
      await computer.sh('ip link set eth0 up');
    }
    return computers;
  }

  start(command: string[], env?: NodeJS.ProcessEnv) {
    return new Program('nsenter', [this.#entry, ...command], { env });
  }

  async run(command: string[], env?: NodeJS.ProcessEnv) {
    return (await run('nsenter', [this.#entry, ...command], { env })).stdout.trim();
  }

  sh(line: string) {
    return this.run(['sh', '-c', line]);
  }

  /** Playwright drives it over a pipe, so it needs no route to here. */
  launchBrowser(folder: string) {
    const executablePath = join(folder, `browser-${this.holder.pid}`);
    writeFileSync(executablePath, `#!/bin/sh\nexec nsenter ${this.#entry} ${findTool('chromium')!} "$@"\n`, {
      mode: 0o700,
    });
    return chromium.launch({ executablePath });
  }

  get #entry() {
    return `--net=/proc/${this.holder.pid}/ns/net`;
  }
}
