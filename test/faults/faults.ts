import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ServiceName } from '@orchestrator/proto';
import { eventually } from '../support/eventually.ts';
import { type Part, parts, type Rig } from './rig.ts';
import { damageDatabase, postdateDatabase, runOutOfDisk } from './storage.ts';

/** Each does its harm, and returns when the parts run again. */
type Fault = (rig: Rig, pick: number) => Promise<void>;

const pastTheLeaseMs = 7000;

const kill =
  (victims: readonly Part[], meanwhile?: (rig: Rig) => unknown): Fault =>
  async (rig) => {
    await rig.signal(victims, 'SIGKILL');
    await meanwhile?.(rig);
    await rig.revive(victims);
  };

/** It alone is reported as down, and another service still answers. */
const isNamed = (service: ServiceName) => async (rig: Rig) => {
  await eventually(async () => {
    const down = Object.entries((await rig.health()).services).filter(([, state]) => state === 'down');
    assert.deepEqual(down, [[service, 'down']]);
  });
  await (service === 'router' ? rig.stack.call('list_downloads', {}) : rig.stack.call('chat_list', {}));
};

const deleteBusStore = ({ stack }: Rig) =>
  rmSync(join(stack.stateDir, 'services', 'nats', 'jetstream'), { recursive: true });

export const faults: Record<string, Fault> = {
  'kill the gateway': kill(['gateway']),
  'kill one router': kill(['router']),
  'kill both routers': kill(['router', 'second router'], isNamed('router')),
  'kill engine-manager': kill(['engine-manager'], isNamed('engine-manager')),
  'kill model-downloader': kill(['model-downloader'], isNamed('model-downloader')),
  'kill fs-writer': kill(['fs-writer'], isNamed('fs-writer')),
  'kill NATS': kill(['nats']),
  'kill NATS and delete its store': kill(['nats'], deleteBusStore),
  'kill everything': kill(parts),
  'freeze a router': async (rig) => {
    const { pid } = rig.program('router');
    process.kill(pid, 'SIGSTOP');
    await sleep(pastTheLeaseMs);
    process.kill(pid, 'SIGCONT');
  },
  'fill the disk': runOutOfDisk,
  'damage a database': damageDatabase,
  'make a database newer': postdateDatabase,
};
