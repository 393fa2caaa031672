import { isMapping, OrchestratorError, parseJson } from '@orchestrator/proto';
import { Agent, type Dispatcher, request } from 'undici';

const probeMs = 2000;
/** Loading a large model takes longer than the five minutes that a reply's headers usually get. */
const patient = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

/** The JSON at an engine's address. Undefined unless it answers 200 soon. */
export async function peek(url: string): Promise<unknown> {
  const response = await request(url, { signal: AbortSignal.timeout(probeMs) }).catch(() => undefined);
  const text = await response?.body.text().catch(() => undefined);
  return response?.statusCode === 200 ? (parseJson(text ?? '') ?? null) : undefined;
}

export async function tell(
  title: string,
  url: string,
  options: Partial<Pick<Dispatcher.RequestOptions, 'method' | 'body' | 'signal'>> & { json?: object },
): Promise<void> {
  const { json, ...rest } = options;
  const sent = json && { body: JSON.stringify(json), headers: { 'content-type': 'application/json' } };
  const { statusCode, body } = await request(url, { method: 'POST', dispatcher: patient, ...rest, ...sent }).catch(
    (error: unknown) => {
      throw new OrchestratorError(
        'backend_failed',
        `${title} did not answer: ${(error as Error).message}.`,
        'Check that it is running.',
      );
    },
  );
  const text = await body.text();
  const reply = parseJson(text);
  const error = isMapping(reply) ? reply.error : undefined;
  if (statusCode < 300 && !error) return;
  const why = isMapping(error)
    ? String(error.message)
    : typeof error === 'string'
      ? error
      : `HTTP ${String(statusCode)}`;
  throw new OrchestratorError('backend_failed', `${title} refused: ${why.slice(0, 400)}.`, 'Its log has more.');
}
