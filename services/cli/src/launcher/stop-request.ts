// Windows has no signal that lets another process clean up, and engines would outlive it. There, a file asks.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Layout } from '@orchestrator/common/disk';

const checkMs = 250;

const requestFile = ({ stateDir }: Layout, pid: number): string => join(stateDir, `stop-${String(pid)}`);

export function askToStop(layout: Layout, pid: number): void {
  if (process.platform === 'win32') writeFileSync(requestFile(layout, pid), '');
  else process.kill(pid, 'SIGTERM');
}

export function onStopRequest(layout: Layout, stop: () => void): void {
  const file = requestFile(layout, process.pid);
  const forget = (): void => rmSync(file, { force: true });
  // One may be left for a killed process that had our id.
  forget();
  process.once('exit', forget);
  setInterval(() => {
    if (existsSync(file)) stop();
  }, checkMs).unref();
}
