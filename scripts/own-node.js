// Plain JavaScript with no dependencies, because it may be the system's Node 20 that runs it.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Holds both for this file and for its copy in `dist/index.js`. */
export const root = join(dirname(fileURLToPath(import.meta.url)), '..');

const isWindows = process.platform === 'win32';

/** An archive's, or the one that npm installed, which may be in a `node_modules` above ours. */
export function ownNode() {
  const platform = `${isWindows ? 'win' : process.platform}-${process.arch}`;
  const name = platform === 'darwin-arm64' ? `node-bin-${platform}` : `node-${platform}`;
  const installed = createRequire(import.meta.url).resolve.paths(name) ?? [];
  const programs = [join(root, 'runtime'), ...installed.map((folder) => join(folder, name))].map((folder) =>
    join(folder, 'bin', isWindows ? 'node.exe' : 'node'),
  );
  return programs.find((program) => existsSync(program)) ?? process.execPath;
}

/**
 * Hands this process's input, output, signals and exit code over to the Node that came with the project.
 * @param {string[]} args
 * @param {string} [cwd]
 */
export function runOnOwnNode(args, cwd) {
  const node = ownNode();
  // Not in a copy of the variables, where Windows' `Path` would stand beside it.
  process.env.PATH = `${dirname(node)}${delimiter}${process.env.PATH ?? ''}`;
  if (cwd) process.chdir(cwd);
  // It leaves no second Node in memory. Node 20 and Windows cannot.
  if (!isWindows) process.execve?.(node, [node, ...args], process.env);
  const child = spawn(node, args, { stdio: 'inherit' });
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    // On Windows the console tells the child too, and `kill` would end it before it has cleaned up.
    process.on(signal, () => isWindows || child.kill(signal));
  }
  child.on('exit', (code) => process.exit(code ?? 1));
}
