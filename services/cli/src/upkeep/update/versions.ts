import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { outerDirOf, readSettingsFile } from '@orchestrator/common/disk';

/**
 * An unpacked archive is never overwritten: Windows cannot replace a program that runs, and another stack may be using
 * it. Later versions lie in its `versions/<version>/`, and `versions/current` names the one to which it hands over.
 */
export function versionsDir(installDir: string): string {
  return join(outerDirOf(installDir), 'versions');
}

export const currentFile = (installDir: string): string => join(versionsDir(installDir), 'current');
export const nodeOf = (copy: string): string =>
  join(copy, 'runtime', 'bin', process.platform === 'win32' ? 'node.exe' : 'node');
export const cliOf = (copy: string): string => join(copy, 'dist', 'cli.js');

/** Runs this command in the current version instead, if that is another. It then never returns. */
export function handOver(installDir: string, env: NodeJS.ProcessEnv = process.env): void {
  // A new version is tried out before it is made the current one.
  if (env.AGENT_ORCHESTRATOR_THIS_VERSION) return;
  const current = readSettingsFile(currentFile(installDir))?.trim();
  const copy = current && join(versionsDir(installDir), current);
  if (!copy || copy === installDir || !existsSync(cliOf(copy))) return;
  const node = nodeOf(copy);
  const args = [cliOf(copy), ...process.argv.slice(2)];
  if (process.platform !== 'win32') process.execve?.(node, [node, ...args], env);
  // The console sends Ctrl-C to both, and the other one decides what comes of it.
  process.on('SIGINT', () => undefined);
  process.exit(spawnSync(node, args, { env, stdio: 'inherit' }).status ?? 1);
}
