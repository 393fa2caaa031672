// One thin client for every contender, so that the figures are the servers' and not an SDK's.
import { createParser } from 'eventsource-parser';
import { request } from 'undici';
import { countTo } from './counting-model.ts';

export interface Endpoint {
  name: string;
  baseUrl: string;
  model: string;
  headers?: Record<string, string>;
}

interface Reply {
  choices: Partial<Record<'delta' | 'message', { content?: string | null }>>[];
}

/** Times are milliseconds from the call. */
export async function complete(
  { name, baseUrl, model, headers }: Endpoint,
  content: string,
  fields: Record<string, unknown>,
) {
  const startedAt = performance.now();
  const { statusCode, body } = await request(`${baseUrl}/chat/completions`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify({ model, messages: [{ role: 'user', content }], ...fields }),
  });
  if (statusCode !== 200) throw new Error(`${name} answered ${statusCode}: ${await body.text()}`);
  const pieces: string[] = [];
  let firstMs = NaN;
  const take = ({ choices: [choice] }: Reply) => {
    const piece = (choice?.delta ?? choice?.message)?.content;
    if (piece && pieces.push(piece) === 1) firstMs = performance.now() - startedAt;
  };
  if (fields.stream) {
    const parser = createParser({ onEvent: ({ data }) => data === '[DONE]' || take(JSON.parse(data) as Reply) });
    const decoder = new TextDecoder();
    for await (const bytes of body) parser.feed(decoder.decode(bytes as Buffer, { stream: true }));
  } else take((await body.json()) as Reply);
  return { pieces, firstMs, wholeMs: performance.now() - startedAt };
}

/** Asks the counting model, and checks its reply. A stream must come a token to a chunk. */
export async function count(endpoint: Endpoint, tokens: number, { stream = false, paceMs = 0 } = {}) {
  const reply = await complete(endpoint, `${tokens} ${paceMs}`, { stream });
  if (reply.pieces.join('') !== countTo(tokens).join('') || reply.pieces.length !== (stream ? tokens : 1))
    throw new Error(`${endpoint.name} changed the reply: ${JSON.stringify(reply.pieces).slice(0, 200)}`);
  return reply;
}
