// `.npmrc` turns off every hook of `npm pack`, so the tarball of an unbuilt clone holds sources. This finishes it.
import { spawnSync } from 'node:child_process';
import { accessSync, constants, cpSync, existsSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from './own-node.js';

const sources = ['proto', 'services', 'web'];
const packAgain = 'In the checkout, run `npm run cli -- --version` and then `npm pack`, and install that tarball.';

export function buildInstalledCopy() {
  if (!existsSync(join(root, 'services'))) throw new Error(`${root} holds neither a build nor sources. ${packAgain}`);
  try {
    accessSync(root, constants.W_OK);
  } catch {
    throw new Error(
      `${root} is not built yet, and you may not write there. Run this once as the user who installed it.`,
    );
  }
  console.error('This copy was packed before it was built, so its first run builds it.');
  // Elsewhere, so that a gigabyte of build tools does not stay.
  const scratch = mkdtempSync(join(tmpdir(), 'agent-orchestrator-build-'));
  try {
    cpSync(root, scratch, { recursive: true, filter: (path) => path !== join(root, 'node_modules') });
    // Standard output may belong to an MCP client.
    const { status } = spawnSync(process.execPath, [join(scratch, 'scripts', 'bootstrap.js'), '--version'], {
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    if (status !== 0) throw new Error(`The build failed. ${packAgain}`);
    // npm expects a bundled package in the tarball, and does not fetch it.
    const sqlite = join('node_modules', 'better-sqlite3');
    cpSync(join(scratch, sqlite), join(root, sqlite), { recursive: true });
    cpSync(join(scratch, 'dist'), join(root, 'dist.partial'), { recursive: true });
    // With its sources, it would be taken for a checkout and keep state in itself.
    for (const folder of sources) rmSync(join(root, folder), { recursive: true });
    renameSync(join(root, 'dist.partial'), join(root, 'dist'));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
