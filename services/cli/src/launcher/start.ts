import type { RunningService } from '@orchestrator/common';
import { OrchestratorError, serviceNames } from '@orchestrator/proto';
import { findNats } from '../bus/find-nats.ts';
import { endOrphanedBus, NatsSupervisor } from '../bus/nats-supervisor.ts';
import { busAnswers } from '../bus/probe.ts';
import { exitOnSignal, launchService, openLog, printWelcome } from '../services.ts';
import type { Setup } from '../setup.ts';
import { makeFolders, makeSecrets } from '../state/prepare-state.ts';
import { lockStack } from '../state/stack-lock.ts';
import { requireFreePort } from './free-port.ts';

/** The whole product in one process, still over a real bus. */
export async function start(setup: Setup): Promise<void> {
  const { layout, port } = setup;
  makeFolders(layout);
  lockStack(layout, 'npm', port);
  await requireFreePort(port);
  await endOrphanedBus(layout);
  if (await busAnswers(layout)) {
    throw new OrchestratorError(
      'conflict',
      'Containers of this stack are still running.',
      'Stop them with `docker compose down`.',
    );
  }
  await makeSecrets(layout);

  const log = await openLog(setup);
  const bus = new NatsSupervisor(await findNats(setup), layout, log);
  const running: RunningService[] = [];
  exitOnSignal(async () => {
    bus.letEnd();
    for (const service of running.toReversed()) await service.stop();
    await bus.stop();
  });
  await bus.start();
  const workers = serviceNames.filter((name) => name !== 'gateway');
  running.push(...(await Promise.all(workers.map((name) => launchService(name, setup, log)))));
  // Last, so that whoever finds the port open finds everything behind it.
  running.push(await launchService('gateway', setup, log));
  printWelcome(setup);
}
