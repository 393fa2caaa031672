import { ServiceContext } from '@orchestrator/common';
import { startHost } from '@orchestrator/engine-manager';
import { OrchestratorError } from '@orchestrator/proto';
import { exitOnSignal, openLog } from './services.ts';
import type { Setup } from '../setup.ts';
import { lockHost, requireStack } from '../state/stack-lock.ts';

export async function host(setup: Setup): Promise<void> {
  const { layout } = setup;
  if (requireStack(layout).startedBy !== 'compose') {
    throw new OrchestratorError(
      'conflict',
      'This stack runs on the host already.',
      '`host` is for one that `docker compose up` has started.',
    );
  }
  lockHost(layout);
  const starting = startHost(new ServiceContext('engine-manager', layout, await openLog(setup)));
  exitOnSignal(async () => (await starting).stop());
  await starting;
  console.log('Engines can now run on this computer. Ctrl-C ends this, and stops them.');
}
