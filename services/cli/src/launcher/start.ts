import type { RunningService } from '@orchestrator/common';
import { serviceNames } from '@orchestrator/proto';
import { findNats } from '../bus/find-nats.ts';
import { endOrphanedBus, NatsSupervisor } from '../bus/nats-supervisor.ts';
import { requireNoContainers } from '../bus/probe.ts';
import { exitOnSignal, launchService, openLog, printWelcome } from './services.ts';
import type { Setup } from '../setup.ts';
import { makeFolders, makeSecrets } from '../state/prepare-state.ts';
import { lockStack, runningStack } from '../state/stack-lock.ts';
import { requireFreePort, requireListenHost } from './free-port.ts';
import { onStopRequest } from './stop-request.ts';
import { startUpdated } from '../upkeep/update/install.ts';

const stackCheckMs = 500;

/** The whole product in one process, still over a real bus. */
export async function start(setup: Setup): Promise<void> {
  const { layout, doors } = setup;
  requireListenHost(setup);
  if (!process.send) startUpdated(setup);
  const stack = runningStack(layout);
  if (stack && Boolean(stack.mcpOnly) !== Boolean(doors.mcpOnly)) return addDoors(setup);
  makeFolders(layout);
  lockStack(layout, 'npm', doors);
  await requireFreePort(doors);
  await endOrphanedBus(layout);
  await requireNoContainers(layout);
  await makeSecrets(layout);

  const log = await openLog(setup);
  const bus = new NatsSupervisor(await findNats(setup), layout, log);
  const running: RunningService[] = [];
  const exit = exitOnSignal(async () => {
    bus.letEnd();
    for (const service of running.toReversed()) await service.stop();
    await bus.stop();
  });
  onStopRequest(layout, exit);
  await bus.start();
  const workers = serviceNames.filter((name) => name !== 'gateway');
  running.push(...(await Promise.all(workers.map((name) => launchService(name, setup, log)))));
  // Last, so that whoever finds the port open finds everything behind it.
  const gateway = await launchService('gateway', setup, log);
  running.push(gateway);
  printWelcome(setup, gateway);
}

/** `npm start` beside `npm run mcp:http`, or the reverse: one more port on the running stack, for as long as that runs. */
async function addDoors(setup: Setup): Promise<void> {
  await requireFreePort(setup.doors);
  const gateway = await launchService(
    'gateway',
    { ...setup, doors: { ...setup.doors, extra: true } },
    await openLog(setup),
  );
  const exit = exitOnSignal(() => gateway.stop());
  setInterval(() => {
    if (!runningStack(setup.layout)) exit();
  }, stackCheckMs);
  printWelcome(setup, gateway);
}
