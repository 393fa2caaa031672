import { spawnSync } from 'node:child_process';
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MiB } from '@orchestrator/proto';
import { findTool } from '../real/support/find-tool.ts';
import { scratchFolder } from '../support/stack.ts';

const mark = 'FAULTS_HAVE_OWN_DISK';

/** Runs this program again with its temporary folder on a disk that nobody else sees, and may be filled. */
export function moveToOwnDisk(mib: number) {
  if (process.env[mark]) return;
  const bwrap = findTool('bwrap');
  if (!bwrap) throw new Error('The fault suite needs Linux and bubblewrap, for a disk of its own.');
  const TMPDIR = scratchFolder('disk');
  const mounts = ['--dev-bind', '/', '/', '--size', String(mib * MiB), '--tmpfs', TMPDIR];
  const self = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const env = { ...process.env, TMPDIR, [mark]: 'yes' };
  const { status } = spawnSync(bwrap, [...mounts, ...self], { stdio: 'inherit', env });
  rmSync(TMPDIR, { recursive: true });
  process.exit(status ?? 1);
}

/** Until it is disposed of. What the services free meanwhile is taken too. */
export function fillDisk(): Disposable {
  if (!process.env[mark]) throw new Error('This disk is not ours to fill.');
  const ballast = join(tmpdir(), 'ballast');
  const piece = Buffer.alloc(16 * MiB);
  const fill = () => {
    try {
      while (statfsSync(tmpdir()).bavail > 0) writeFileSync(ballast, piece, { flag: 'a' });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
    }
  };
  fill();
  const topUp = setInterval(fill, 20);
  return {
    [Symbol.dispose]() {
      clearInterval(topUp);
      rmSync(ballast);
    },
  };
}
