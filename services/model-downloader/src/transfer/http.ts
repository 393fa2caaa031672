import { errorCode } from '@orchestrator/common/disk';
import { MiB, OrchestratorError, product } from '@orchestrator/proto';
import type { Dispatcher } from 'undici';

const stallMs = 10_000;
const mostRedirects = 10;
const largestDocumentBytes = 64 * MiB;

export interface Reply extends Pick<Dispatcher.ResponseData, 'statusCode' | 'headers' | 'body'> {
  /** Where the redirects ended. */
  url: URL;
  redirected: boolean;
}

export interface GetOptions {
  signal: AbortSignal;
  range?: string | undefined;
  /** Sent to its own origin and no other. */
  credential?: { origin: string; token: string } | undefined;
}

let connecting: Promise<Dispatcher> | undefined;

async function createDispatcher(): Promise<Dispatcher> {
  const { EnvHttpProxyAgent } = await import('undici');
  // HTTP/2 would put all ranges on one connection, and servers cap each connection.
  return new EnvHttpProxyAgent({ allowH2: false, headersTimeout: 3 * stallMs, bodyTimeout: stallMs });
}

export async function get(address: string | URL, { signal, range, credential }: GetOptions): Promise<Reply> {
  const dispatcher = await (connecting ??= createDispatcher());
  let url = parseAddress(address);
  for (let redirects = 0; redirects <= mostRedirects; redirects++) {
    const { origin, pathname, search } = url;
    const authorization = credential?.origin === origin ? `Bearer ${credential.token}` : undefined;
    const sent = { 'user-agent': `${product.name}/${product.version}`, authorization, range };
    const { statusCode, headers, body } = await dispatcher
      .request({ method: 'GET', origin, path: pathname + search, headers: sent, signal })
      .catch((error: unknown) => {
        throw connectionFailure(url, error);
      });
    // A body that is dropped unread reports that as an error.
    body.on('error', () => undefined);
    if (statusCode < 300 || statusCode >= 400 || typeof headers.location !== 'string')
      return { statusCode, headers, body, url, redirected: redirects > 0 };
    await body.dump();
    url = parseAddress(headers.location, url);
  }
  throw new OrchestratorError('backend_failed', `${url.host} redirects without end.`, 'Try again later.');
}

/** The body from `start` and up to `end`, of a reply that is small or of which little is wanted. */
export async function readBody({ body, url }: Reply, start = 0, end = Infinity): Promise<Buffer<ArrayBuffer>> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of body as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes >= Math.min(end, largestDocumentBytes)) break;
    }
  } catch (error) {
    throw connectionFailure(url, error);
  }
  if (bytes < largestDocumentBytes) return Buffer.concat(chunks).subarray(start, end);
  throw new OrchestratorError(
    'too_large',
    `${url.host} sent over ${String(largestDocumentBytes / MiB)} MiB where a small document was expected.`,
    'Check the name of the model and the address of the server.',
  );
}

export function connectionFailure({ host }: URL, error: unknown): OrchestratorError {
  const reason = typeof errorCode(error) === 'string' ? errorCode(error) : (error as Error).name;
  return new OrchestratorError(
    'unavailable',
    `The connection to ${host} failed (${String(reason)}).`,
    'Check the network, and HTTPS_PROXY if you need a proxy, then try again.',
  );
}

/** For a status that means the same from any server. A signed URL is a secret, so only the host is named. */
export function statusFailure({ statusCode, headers, url }: Reply, what: string): OrchestratorError {
  const answer = `${url.host} answered ${String(statusCode)} for ${what}.`;
  if (statusCode === 429)
    return new OrchestratorError('rate_limited', answer, 'Too many requests were made. Wait a few minutes.', true).with(
      {
        retryAfterMs: Number(headers['retry-after']) * 1000 || undefined,
      },
    );
  if (statusCode >= 500 || statusCode === 408) return new OrchestratorError('unavailable', answer, 'Try again later.');
  if (statusCode === 404) return new OrchestratorError('not_found', answer, 'Check the name.');
  return new OrchestratorError('backend_failed', answer, 'Try again. If it repeats, check for a proxy or a firewall.');
}

function parseAddress(address: string | URL, base?: URL): URL {
  const url = URL.parse(String(address), base?.href);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new OrchestratorError(
    'invalid_input',
    base
      ? `${base.host} redirects to something that is not a web address.`
      : `${String(address)} is not a web address.`,
    'Check HF_ENDPOINT and AGENT_ORCHESTRATOR_RELEASES_URL.',
  );
}
