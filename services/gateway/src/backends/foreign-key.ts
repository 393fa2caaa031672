import { backendPresets, OrchestratorError, providerOfKey } from '@orchestrator/proto';
import { originOf } from './key-names.ts';

/** A slip of the hand must not give one provider another's key. Any other host may be the owner's proxy. */
export function refuseForeignKey(key: string | undefined, backend: { baseUrl: string }): void {
  const name = providerOfKey(key ?? '');
  const target = Object.values(backendPresets).find(
    (one) => one.group === 'cloud' && originOf(one) === originOf(backend),
  );
  if (!name || !target || target === backendPresets[name]) return;
  const { label } = backendPresets[name];
  throw new OrchestratorError(
    'invalid_input',
    `That looks like a key for ${label}, so it was not sent to ${target.label}.`,
    `Add a backend for ${label} with it, or give a key for ${target.label}.`,
  );
}
