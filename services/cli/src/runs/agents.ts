import { type Catalog, operations } from '@orchestrator/proto';
import { section } from '../output/columns.ts';
import type { Connection } from './connection.ts';

export async function agents({ client, terminal }: Connection): Promise<void> {
  const catalog = await client.call(operations.list_agents, {});
  const { backends, specialists, workflows, config, setupHelp } = catalog;
  const sections = [
    section(
      'Backends',
      backends.map(({ id, ready, type, local, model, reason }) => [
        id,
        ready ? 'ready' : 'not ready',
        type,
        local ? 'local' : 'cloud',
        reason ?? model ?? '',
      ]),
    ),
    section(
      'Specialists',
      specialists.map((specialist) => [
        specialist.id,
        readinessOf(specialist),
        specialist.backend,
        specialist.description,
      ]),
    ),
    section(
      'Workflows',
      workflows.map(({ id, problem, mode, steps }) => [id, problem ? 'cannot run' : mode, problem ?? steps.join(', ')]),
    ),
    section(`Problems in ${config?.file ?? ''}`, [
      ...(config?.errors ?? []).map((error) => ['error', error]),
      ...(config?.warnings ?? []).map((warning) => ['warning', warning]),
    ]),
    setupHelp,
  ];
  terminal.result(catalog, () => sections.filter(Boolean).join('\n'));
}

function readinessOf({ backendReady, fallbackReady, fallback = '' }: Catalog['specialists'][number]): string {
  if (backendReady) return 'ready';
  return fallbackReady ? `ready on ${fallback}` : 'not ready';
}
