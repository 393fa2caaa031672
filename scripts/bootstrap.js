// Installs and builds what is out of date, then runs its arguments on the project's own Node.
// Plain JavaScript with no dependencies, because on a fresh clone it is the system's Node 20 that runs it.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ownNode, root, runOnOwnNode } from './own-node.js';

const cli = 'dist/cli.js';
const compileCache = join(root, '.cache', 'compiled');
const args = process.argv.slice(2);
const buildInputs = [
  'proto',
  'services',
  'web',
  'package.json',
  'package-lock.json',
  'rolldown.config.ts',
  'scripts',
  'tsconfig.json',
  'tsconfig.base.json',
];

/**
 * Does `work` unless the stamp says that it was done for this very `state`.
 * @param {string} stamp
 * @param {string} state
 * @param {() => void} work
 */
function ensure(stamp, state, work) {
  const file = join(root, stamp);
  const digest = createHash('sha256').update(state).digest('hex');
  if (existsSync(file) && readFileSync(file, 'utf8') === digest) return;
  if (isInUse()) return;
  work();
  writeFileSync(file, digest);
}

/** A running stack loads files as it goes, so a command for it leaves them as they are. */
function isInUse() {
  return (
    args[0] === cli && existsSync(join(root, cli)) && spawnSync(ownNode(), [cli, 'status'], { cwd: root }).status === 0
  );
}

/**
 * Quiet unless it fails.
 * @param {string} announcement
 * @param {string} command
 */
function step(announcement, command) {
  console.error(announcement);
  const { status, stdout, stderr } = spawnSync(command, {
    cwd: root,
    // Under `npm install -g`, npm's own settings would send this step to the global folder too.
    env: { ...process.env, npm_config_global: 'false', npm_config_location: 'project' },
    shell: true,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (status === 0) return;
  console.error(`${stdout}${stderr}\n\`${command}\` failed. Mend the cause above, then try again.`);
  process.exit(1);
}

/**
 * Names, sizes and times: far quicker than asking Nx whether anything changed.
 * @param {string} path
 * @returns {string}
 */
function listing(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return '';
  if (!stats.isDirectory()) return `${path} ${String(stats.size)} ${String(stats.mtimeMs)}\n`;
  const sources = readdirSync(path).filter((name) => !/^(node_modules|generated|\.npmignore)$|\.spec\.ts$/.test(name));
  return sources.map((name) => listing(join(path, name))).join('');
}

// A tarball has neither the lockfile nor `.npmrc`.
const lockfile = join(root, 'package-lock.json');
ensure('node_modules/.installed', existsSync(lockfile) ? readFileSync(lockfile, 'utf8') : '', () => {
  step(
    'Installing packages (a minute or two, once)...',
    'npm install --no-save --ignore-scripts --include=dev --include=optional',
  );
});
ensure('dist/.built', buildInputs.map((path) => listing(join(root, path))).join(''), () => {
  rmSync(compileCache, { recursive: true, force: true });
  step('Building...', 'npm run build');
});

// Compiling the bundle is a third of a start.
if (args[0] === cli) process.env.NODE_COMPILE_CACHE ??= compileCache;
runOnOwnNode(args, root);
