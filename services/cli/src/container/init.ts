import { chmodSync, chownSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { natsPidFile } from '../bus/nats-supervisor.ts';
import type { Setup } from '../setup.ts';
import { makeFolders, makeSecrets, stateFolders } from '../state/prepare-state.ts';
import { alreadyRunning, runningStack } from '../state/stack-lock.ts';
import { becomeOwnerOf } from './privileges.ts';

/** Prepares the mounts for the checkout's owner. It runs on every `up`, also beside a running stack. */
export async function init({ layout, variables }: Setup): Promise<void> {
  const { uid, gid } = statSync(layout.homeDir);
  // The gateway's mounts hide the default workspace, so that folder must exist even when another is used.
  const workspaces = [join(layout.homeDir, 'workspace'), variables.WORKSPACE_ROOT ?? []].flat();
  makeFolders(layout);
  for (const folder of workspaces) mkdirSync(folder, { recursive: true });
  // Docker makes a missing mount as root. A folder that a user already owns is left alone.
  for (const folder of [...stateFolders(layout), layout.advertiseDir, ...workspaces]) {
    if (statSync(folder).uid === 0 && (!workspaces.includes(folder) || isEmpty(folder))) chownSync(folder, uid, gid);
  }
  becomeOwnerOf(layout.homeDir);
  chmodSync(layout.stateDir, 0o700);

  const stack = runningStack(layout);
  if (stack?.startedBy === 'npm') throw alreadyRunning(layout, stack);
  // Left by a killed `npm start`, it would now be taken for the id of the container's bus.
  rmSync(natsPidFile(layout), { force: true });
  await makeSecrets(layout);
}

function isEmpty(folder: string): boolean {
  return readdirSync(folder).length === 0;
}
