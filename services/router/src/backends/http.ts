import { Agent, type Dispatcher, request } from 'undici';

/** Reading a long prompt can outlast undici's five-minute defaults; `askModel` has its own limits for that. */
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0, connect: { timeout: 10_000 } });

/** Follows no redirect, which would take the prompt and the key to a host that the config does not name. */
export function send(url: string, options: Parameters<typeof request<null>>[1]): Promise<Dispatcher.ResponseData> {
  return request(url, { ...options, dispatcher });
}

/** As much of `fetch` as the OpenAI SDK needs. The real one costs more than all the rest of a request. */
export async function lightFetch(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const { statusCode, headers, body } = await send(url as string, {
    method: init.method,
    headers: init.headers as Headers,
    body: init.body as string | undefined,
    signal: init.signal,
  });
  return new Response(body.body, { status: statusCode, headers: { 'content-type': String(headers['content-type']) } });
}
