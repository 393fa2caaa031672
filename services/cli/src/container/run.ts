import { writeFileSync } from 'node:fs';
import { replicaId } from '@orchestrator/common';
import type { ServiceName } from '@orchestrator/proto';
import { natsConfigFile } from '../bus/nats-config.ts';
import { requireFreePort, requireListenHost } from '../launcher/free-port.ts';
import { exitOnSignal, launchService, openLog, printWelcome } from '../launcher/services.ts';
import type { Setup } from '../setup.ts';
import { lockStack } from '../state/stack-lock.ts';
import { replicaFile } from './replica-file.ts';

const natsProgram = '/usr/local/bin/nats-server';

export async function run(setup: Setup, part: ServiceName | 'nats'): Promise<void> {
  const { layout, doors } = setup;
  if (part === 'nats') {
    process.execve?.(natsProgram, [natsProgram, '--config', natsConfigFile(layout)]);
    return;
  }
  if (part === 'gateway') {
    requireListenHost(setup);
    lockStack(layout, 'compose', doors);
    await requireFreePort(doors);
  }
  const starting = launchService(part, setup, await openLog(setup));
  exitOnSignal(async () => (await starting).stop());
  await starting;
  writeFileSync(replicaFile, replicaId);
  if (part === 'gateway') printWelcome(setup, await starting);
}
