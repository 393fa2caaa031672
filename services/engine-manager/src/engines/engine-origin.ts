import { type Caller, isLoopback, OrchestratorError } from '@orchestrator/proto';

/** Which address to probe. A guest may not name its own, or it could scan this machine's ports through us. */
export function engineOrigin(known: string[], requested: string | undefined, caller: Caller): string | undefined {
  const knownOrigins = known.map((url) => new URL(url).origin);
  if (!requested) return knownOrigins[0];
  if (!/^https?:\/\//i.test(requested) || !isLoopback(requested)) {
    throw new OrchestratorError(
      'invalid_input',
      'base_url is not a loopback address.',
      'Use one such as http://127.0.0.1:8080.',
    );
  }
  const { origin } = new URL(requested);
  if (caller.role === 'owner' || knownOrigins.includes(origin)) return origin;
  throw new OrchestratorError(
    'forbidden',
    'Only the owner may check an address that is not configured.',
    'Leave base_url out.',
  );
}
