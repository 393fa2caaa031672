import { chmodSync, chownSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { OrchestratorError } from '@orchestrator/proto';
import { orphanedBusPid } from '../bus/nats-supervisor.ts';
import type { Setup } from '../setup.ts';
import { makeFolders, makeSecrets, stateFolders } from '../state/prepare-state.ts';
import { alreadyRunning, runningStack } from '../state/stack-lock.ts';
import { becomeOwnerOf } from './privileges.ts';

/** Prepares the mounts for the checkout's owner. It runs on every `up`, also beside a running stack. */
export async function init(setup: Setup): Promise<void> {
  const { layout } = setup;
  handOverFolders(setup);
  becomeOwnerOf(layout.homeDir);
  chmodSync(layout.stateDir, 0o700);

  const stack = runningStack(layout);
  if (stack?.startedBy === 'npm') throw alreadyRunning(layout, stack);
  if (await orphanedBusPid(layout)) {
    throw new OrchestratorError(
      'conflict',
      'The bus of a killed `npm start` is still running.',
      'End it with `npm run gui:stop`.',
    );
  }
  await makeSecrets(layout);
}

/** Docker makes a missing mount as root. A folder that is not ours is handed over only while nothing else is in it. */
function handOverFolders({ layout, variables }: Setup): void {
  const { homeDir, advertiseDir } = layout;
  // The gateway's mounts hide the default workspace, so that folder must exist even when another is used.
  const shared = [join(homeDir, 'workspace'), variables.WORKSPACE_ROOT ?? [], dirname(advertiseDir)].flat();
  makeFolders(layout);
  for (const folder of [...shared, advertiseDir]) mkdirSync(folder, { recursive: true });

  const unused = shared.filter((folder) => readdirSync(folder).every((name) => name === basename(advertiseDir)));
  const { uid, gid } = statSync(homeDir);
  for (const folder of [...stateFolders(layout), advertiseDir, ...unused]) {
    if (statSync(folder).uid === 0) chownSync(folder, uid, gid);
  }
}
