import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { connect } from '@nats-io/transport-node';
import { connectionOptions } from '@orchestrator/common/disk';
import { replicaHealthOf, type ServiceName, subjectOf } from '@orchestrator/proto';
import { natsConfigFile } from '../bus/nats-config.ts';
import type { Setup } from '../setup.ts';
import { replicaFile } from './replica-file.ts';

/** Throws unless this container's own process answers. */
export async function health({ layout }: Setup, part: ServiceName | 'nats'): Promise<void> {
  if (part === 'nats') {
    const { port } = JSON.parse(readFileSync(natsConfigFile(layout), 'utf8')) as { port: number };
    const socket = createConnection(port, '127.0.0.1');
    // A NATS server speaks first.
    await once(socket, 'data');
    socket.destroy();
    return;
  }
  const connection = await connect({ ...connectionOptions(layout, part), reconnect: false });
  const subject = subjectOf(replicaHealthOf(part), readFileSync(replicaFile, 'utf8'));
  // Nest's envelope, written out: loading Nest for every check would cost more than the services use when idle.
  await connection.request(subject, JSON.stringify({ id: 'health', pattern: subject, data: { input: {} } }), {
    timeout: 3000,
  });
  await connection.close();
}
