import { spawnSync } from 'node:child_process';
import { networkInterfaces } from 'node:os';

export const hasNetwork = Object.keys(networkInterfaces()).some((name) => name !== 'lo');

/** Runs this program again in a network namespace that has only loopback, and ends with it. */
export function rerunOnLoopbackAlone(): never {
  const namespace = ['--net', '--map-root-user', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  const self = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  process.exit(spawnSync('unshare', [...namespace, ...self], { stdio: 'inherit' }).status ?? 1);
}
