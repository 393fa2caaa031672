import type { BackendStatus } from '@orchestrator/proto';
import { withEntry } from '../settings/edit-config.ts';
import { entryFor } from '../settings/first-config.ts';

/** Discovery ends once the config lists a backend, so what it has found goes into the config first. */
export function withDiscovered(text: string, listed: BackendStatus[]): string {
  return listed
    .filter(({ discovered, model }) => discovered && model)
    .reduce((edited, server) => withEntry(edited, 'backends', server.id, entryFor(server)), text);
}

/** Of the servers other than `changed`, which the owner is looking at. */
export function noteOnDiscovered(listed: BackendStatus[], changed: string): string | undefined {
  const { kept, lost } = Object.groupBy(
    listed.filter(({ discovered, id }) => discovered && id !== changed),
    ({ model }) => (model ? 'kept' : 'lost'),
  );
  if (!kept && !lost) return undefined;
  const ids = (servers: BackendStatus[]): string => servers.map(({ id }) => id).join(', ');
  return [
    'Model servers are no longer looked for, now that the config lists a backend.',
    ...(kept ? [`Added to it too: ${ids(kept)}.`] : []),
    ...(lost ? [`Left out for want of a model: ${ids(lost)}. Add it once it lists one.`] : []),
  ].join(' ');
}
