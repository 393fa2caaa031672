import { type BackendSettings, OrchestratorError } from '@orchestrator/proto';
import { Refusal } from '../adapters/refusal.ts';
import type { Backend } from './backend.ts';
import { chatModels } from './describe-backend.ts';
import { backendFailure, explainFailure } from './failures.ts';

const patienceMs = 10_000;

/** The chat models of a backend that is not in the config yet. A refused key is `invalid_input`. */
export async function offeredModels(backend: Backend): Promise<string[]> {
  const { settings } = backend;
  const signal = AbortSignal.timeout(patienceMs);
  try {
    return chatModels(await (await backend.adapter()).listModels(signal)).map(({ id }) => id);
  } catch (error) {
    if (signal.aborted)
      throw backendFailure(
        `${settings.shownUrl} did not answer within ${String(patienceMs / 1000)} s.`,
        'Check the address and your connection, then try again.',
        true,
      );
    throw isAboutKey(error) ? keyRefused(settings) : explainFailure({ ...settings, secretNames: [] }, error);
  }
}

/** Gemini and Grok answer a wrong key with 400. A 403 may only mean that this key cannot list models. */
function isAboutKey(error: unknown): boolean {
  return error instanceof Refusal && (error.status === 401 || (error.status === 400 && /key/i.test(error.message)));
}

function keyRefused({ shownUrl, apiKey }: BackendSettings): OrchestratorError {
  const { host } = new URL(shownUrl);
  return apiKey
    ? new OrchestratorError('invalid_input', `${host} refused the key.`, 'Copy the whole key again, or make a new one.')
    : new OrchestratorError('invalid_input', `${host} wants a key.`, 'Give its key too.');
}
