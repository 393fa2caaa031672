import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { NodeConnectionOptions } from '@nats-io/transport-node';
import { OrchestratorError, type ServiceName } from '@orchestrator/proto';
import { readSettingsFile } from '../files.ts';
import type { Layout } from '../layout.ts';

/** Names this process among the replicas of its service. */
export const replicaId: string = randomUUID();

export interface BusCredentials {
  port: number;
  password: string;
}

export function credentialsFile(layout: Layout, service: ServiceName): string {
  return join(layout.serviceDir(service), 'bus.json');
}

export function readCredentials(layout: Layout, service: ServiceName): BusCredentials | undefined {
  const text = readSettingsFile(credentialsFile(layout, service));
  return text ? (JSON.parse(text) as BusCredentials) : undefined;
}

export function inboxOf(service: ServiceName): string {
  return `_INBOX.${service}`;
}

export function connectionOptions(layout: Layout, service: ServiceName): NodeConnectionOptions {
  const credentials = readCredentials(layout, service);
  if (!credentials) {
    throw new OrchestratorError(
      'not_found',
      `${credentialsFile(layout, service)} is missing.`,
      'Run `docker compose up` again, whose init step makes it.',
    );
  }
  return {
    servers: `127.0.0.1:${String(credentials.port)}`,
    user: service,
    pass: credentials.password,
    inboxPrefix: inboxOf(service),
    maxReconnectAttempts: -1,
    reconnectTimeWait: 200,
    noAsyncTraces: true,
  };
}
