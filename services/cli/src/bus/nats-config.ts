import { join } from 'node:path';
import { inboxOf, type Layout } from '@orchestrator/common/disk';
import {
  approvalProcedures,
  cancelSubjectOf,
  engines,
  files,
  host,
  limits,
  MiB,
  operations,
  type Procedure,
  procedures,
  runProcedures,
  type ServiceName,
  store,
  streams,
  subjectOf,
} from '@orchestrator/proto';

export function natsConfigFile(layout: Layout): string {
  return join(layout.serviceDir('nats'), 'nats.conf');
}

/** With the subject that cancels each, if it streams. */
function subjectsOf(...called: Procedure[]): string[] {
  return called.flatMap((procedure) => [subjectOf(procedure), cancelSubjectOf(procedure)]);
}

/** Beyond answering, asking for its own settings, and asking whether a replica lives. */
const mayPublish: Record<ServiceName, string[]> = {
  gateway: ['>'],
  router: [
    'router.>',
    'events',
    'jobs.runs.*',
    '$JS.>',
    ...subjectsOf(
      streams.runClaude,
      streams.runCommand,
      procedures.claudeStatus,
      approvalProcedures.request,
      approvalProcedures.withdraw,
      approvalProcedures.chooseSandbox,
    ),
    ...subjectsOf(
      operations.list_hardware,
      procedures.modelOverview,
      engines.instances,
      engines.request,
      streams.useModel,
      operations.list_allowed_dirs,
    ),
    ...subjectsOf(files.chooseFolder, files.origin, files.list, files.search, files.read, files.edit),
    ...subjectsOf(
      files.isNew,
      files.heads,
      files.authored,
      files.checkTrail,
      streams.toolServer,
      runProcedures.tellToolServer,
    ),
  ],
  'engine-manager': [
    'router.engines_changed',
    ...subjectsOf(
      files.makeScratch,
      files.endScratch,
      engines.register,
      store.downloads,
      store.describe,
      store.describeFile,
      ...Object.values(host),
    ),
  ],
  'model-downloader': [
    'jobs.downloads.*',
    '$JS.API.INFO',
    '$JS.API.*.*.downloads',
    '$JS.API.CONSUMER.*.downloads.>',
    '$JS.API.CONSUMER.MSG.NEXT.downloads.*',
    '$JS.ACK.downloads.>',
  ],
  'fs-writer': [],
};

/** A user per service, so that none can read another's requests, replies or keys. NATS reads JSON as its config. */
export function natsConfig(layout: Layout, port: number, passwords: Map<ServiceName, string>): string {
  const users = [...passwords].map(([service, password]) => ({
    user: service,
    password,
    permissions: {
      publish: [`gateway.settings.${service}`, '*.health.*', '_INBOX.>', ...mayPublish[service]],
      subscribe: [
        `${service}.>`,
        `${inboxOf(service)}.>`,
        'settings.changed',
        ...(service === 'gateway' ? ['events'] : []),
      ],
    },
  }));
  const config = {
    host: '127.0.0.1',
    port,
    max_payload: limits.busPayloadBytes,
    max_pending: 4 * limits.busPayloadBytes,
    jetstream: { store_dir: layout.serviceDir('nats'), max_memory_store: 64 * MiB },
    authorization: { users },
  };
  return JSON.stringify(config, null, 2);
}
