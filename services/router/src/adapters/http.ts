import { type BackendSettings, MiB, parseJson, product } from '@orchestrator/proto';
import { Agent, type Dispatcher, request } from 'undici';
import { refusalFrom } from './refusal.ts';

/** Reading a long prompt can outlast undici's five-minute defaults; `readReply` has its own limits for that. */
const dispatcher = new Agent({
  headersTimeout: 0,
  bodyTimeout: 0,
  connect: { timeout: 10_000 },
  // A reply at the size limit, sent a token to an event, is still well under this.
  maxResponseSize: 512 * MiB,
});

/** Follows no redirect, which would take the prompt and the key to a host that the config does not name. */
export function send(url: string, options: Parameters<typeof request<null>>[1]): Promise<Dispatcher.ResponseData> {
  return request(url, { ...options, dispatcher });
}

/** A POST, or without `json` a GET. Any answer but a success is thrown as a refusal. */
export async function sendJson(
  url: string,
  apiKey: string | undefined,
  signal: AbortSignal,
  json?: object,
): Promise<Dispatcher.ResponseData> {
  const response = await send(url, {
    signal,
    // Some clouds' firewalls refuse a request that names no program.
    headers: {
      'content-type': 'application/json',
      accept: 'application/json',
      'user-agent': product.name,
      authorization: apiKey && `Bearer ${apiKey}`,
    },
    method: json ? 'POST' : 'GET',
    body: json && JSON.stringify(json),
  });
  const { statusCode, headers, body } = response;
  if (statusCode < 300) return response;
  const text = await body.text().catch(() => '');
  throw refusalFrom(statusCode, parseJson(text) ?? text, headers['retry-after']?.toString());
}

interface SdkOptions {
  apiKey: string;
  defaultHeaders: Record<string, null>;
  maxRetries: number;
  timeout: number;
  logLevel: 'off';
  fetch: typeof lightFetch;
}

/** Turns off what the providers' SDKs would do by themselves: retry, time out, log, and look for a key. */
export function sdkOptions({ apiKey }: BackendSettings, keyHeader: string): SdkOptions {
  return {
    // They insist on a key, and a null header then keeps the stand-in from being sent.
    apiKey: apiKey ?? 'none',
    defaultHeaders: apiKey ? {} : { [keyHeader]: null },
    maxRetries: 0,
    timeout: 2 ** 31 - 1,
    logLevel: 'off',
    fetch: lightFetch,
  };
}

/** As much of `fetch` as the SDKs need, without most of its cost. */
async function lightFetch(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const { statusCode, headers, body } = await send(url as string, {
    method: init.method,
    headers: init.headers as Headers,
    body: init.body as string | undefined,
    signal: init.signal,
  });
  return new Response(body.body, {
    status: statusCode,
    headers: { 'content-type': String(headers['content-type']), 'retry-after': String(headers['retry-after'] ?? '') },
  });
}
