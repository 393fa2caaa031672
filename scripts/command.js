#!/usr/bin/env node
// The `agent-orchestrator` that npm installs. The system's Node runs it, which may be 20.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { buildInstalledCopy } from './build-installed-copy.js';
import { root, runOnOwnNode } from './own-node.js';

const cli = join(root, 'dist', 'cli.js');
const args = process.argv.slice(2);

if (existsSync(join(root, 'package-lock.json'))) {
  // A checkout, reached through `npm link`. No tarball has a lockfile.
  if (!existsSync(cli)) fail(`${root} is not built. Run \`npm run cli -- --version\` there.`);
} else if (!existsSync(cli)) {
  try {
    buildInstalledCopy();
  } catch (error) {
    fail(/** @type {Error} */ (error).message);
  }
}
runOnOwnNode([cli, ...args]);

/** @param {string} why */
function fail(why) {
  console.error(why);
  process.exit(1);
}
