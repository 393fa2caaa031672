import type { BackendSettings } from '@orchestrator/proto';
import type { Settings } from '../settings/settings.ts';

const ownPrefix = 'BACKEND_';

export function originOf({ baseUrl }: { baseUrl?: string | undefined }): string | undefined {
  return URL.parse(baseUrl ?? '')?.origin;
}

/** Whether the variable was made up for one backend, and is of no use without it. */
export function isOwnKeyName(name: string): boolean {
  return name.startsWith(ownPrefix) && name.endsWith('_API_KEY');
}

/** Where to save a key for `backend`, so that it reaches no other host and a new backend replaces no other's key. */
export function keyNameFor(backend: BackendSettings, configured: BackendSettings[], settings: Settings): string {
  const [usual] = backend.secretNames;
  if (usual && backend.type === 'cursor') return usual;
  const readersOf = (name: string): BackendSettings[] =>
    configured.filter(({ secretNames }) => secretNames.includes(name));
  // A webhook or a tool server may read it too.
  if (usual && !settings.refersTo(usual)) {
    const readers = readersOf(usual);
    const isItsOwn = readers.some(({ id }) => id === backend.id);
    const staysWithHost = readers.every((reader) => originOf(reader) === originOf(backend));
    if (isItsOwn ? staysWithHost : backend.needsKey && readers.length === 0) return usual;
  }
  const stem = ownPrefix + backend.id.toUpperCase().replaceAll(/[^A-Z0-9]+/g, '_');
  for (let count = 1; ; count++) {
    const name = `${stem}${count > 1 ? `_${String(count)}` : ''}_API_KEY`;
    if (!settings.variables()[name] && readersOf(name).length === 0 && !settings.refersTo(name)) return name;
  }
}
