import { errorCode } from '@orchestrator/common';
import { type BackendSettings, OrchestratorError } from '@orchestrator/proto';
import { Refusal } from '../adapters/refusal.ts';

const longestQuote = 400;
const contextOverflow = /context (length|size|window)|maximum context|too many tokens|prompt is too long/i;

/** As llama-server, Ollama, vLLM and the clouds say it. */
const noImages =
  /takes no images|image.{0,40}(not|only) supported|(not support|that support|required for) (image|vision|multimodal)|not a multimodal/i;

export function refusesImages(error: unknown): boolean {
  return error instanceof OrchestratorError && error.problem.cause === 'no_images';
}

export function isContextOverflow(error: unknown): boolean {
  return error instanceof OrchestratorError && error.problem.cause === 'context_overflow';
}

export function backendFailure(error: string, nextStep: string, retryable = false): OrchestratorError {
  return new OrchestratorError('backend_failed', error, nextStep, retryable);
}

export function cutOff(id: string): OrchestratorError {
  return backendFailure(
    `${id} broke off before the end of its reply.`,
    "Check the server's log, then try again.",
    true,
  );
}

/** Says what went wrong with a backend and what to do about it. */
export function explainFailure(backend: BackendSettings, error: unknown): OrchestratorError {
  if (error instanceof OrchestratorError) return error;
  if (error instanceof Refusal) return explainRefusal(backend, error);
  const { id, shownUrl, type } = backend;
  const code = networkCode(error);
  if (code === 'UND_ERR_SOCKET' || code === 'ECONNRESET') return cutOff(id);
  if (code)
    return backendFailure(
      `${id} does not answer at ${shownUrl} (${code}).`,
      'Start its server, or correct its address.',
      true,
    );
  return backendFailure(
    `The reply from ${shownUrl} is not what a backend of type ${type} sends.`,
    `Check the type and address of ${id}.`,
  );
}

function explainRefusal(backend: BackendSettings, { status, message }: Refusal): OrchestratorError {
  const { id, type, apiKey, secretNames } = backend;
  if (status === 401 || status === 403) {
    // Not quoted: providers echo part of the key here.
    return backendFailure(
      `${id} ${apiKey ? 'refused its key' : 'wants a key'} (HTTP ${String(status)}).`,
      secretNames[0]
        ? `Paste a valid key under Settings → Backends, or correct ${secretNames[0]} where it is set.`
        : `Give its key in ${type === 'http' ? 'headers' : 'apiKeyEnv'} in agents.config.yaml.`,
    );
  }
  const quote = withoutKey(message, apiKey).replaceAll(/\s+/g, ' ').slice(0, longestQuote).replace(/\.$/, '');
  // A rate limit can be worded like this too.
  if (status !== 429 && contextOverflow.test(message)) {
    const raise =
      type === 'ollama'
        ? `raise contextTokens for ${id} in agents.config.yaml`
        : 'give the model a larger context (for one that the orchestrator runs, under Local models)';
    return backendFailure(`The message is too long for ${id}: ${quote}.`, `Send less, or ${raise}.`).with({
      cause: 'context_overflow',
    });
  }
  if (noImages.test(message))
    return backendFailure(
      `${id} cannot be sent images: ${quote}.`,
      'Pick a model that reads images, or leave them out.',
    ).with({ cause: 'no_images' });
  const error = `${id} reported an error${status ? ` (HTTP ${String(status)})` : ''}: ${quote}.`;
  if (status === 400 || status === 422)
    return backendFailure(error, `Correct the request, or the model of ${id}.`).with({ cause: 'bad_request' });
  if (status && status < 500 && status !== 429)
    return backendFailure(error, `Check the ${type === 'http' ? 'url' : 'model and baseUrl'} of ${id}.`);
  return backendFailure(error, "Try again. If it repeats, check the server's log.", true);
}

/** A short stand-in such as "ollama" is no secret, and hiding it would garble the message. */
function withoutKey(text: string, apiKey: string | undefined): string {
  return apiKey && apiKey.length > 8 ? text.replaceAll(apiKey, '[key]') : text;
}

export function networkCode(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  const code = errorCode(error);
  // Node's other `ERR_` codes are about arguments, and so about what the reply held.
  return typeof code === 'string' && /^(?!ERR_)|^ERR_(TLS|SSL)/.test(code) ? code : networkCode(error.cause);
}
