import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** How a container's health check learns which replica to ask. */
export const replicaFile = join(tmpdir(), 'replica-id');
