// A model server that costs as little as it can, in a process of its own. Asked "3 20", it counts to 3, a number every 20 ms.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Program } from '../support/program.ts';

export const countTo = (tokens: number) => Array.from({ length: tokens }, (_, n) => `${n + 1} `);

export async function startCountingModel() {
  const program = new Program(process.execPath, ['--no-warnings', import.meta.filename]);
  const [baseUrl] = await program.prints(/http\S+\/v1/);
  return { name: 'direct', baseUrl, model: 'scripted', program };
}

const head = { id: 'chatcmpl-1', created: 1, model: 'scripted' };
const event = (fields: object) =>
  `data: ${JSON.stringify({ ...head, object: 'chat.completion.chunk', ...fields })}\n\n`;
const chunk = (delta: object, finish_reason: string | null = null) =>
  event({ choices: [{ index: 0, delta, finish_reason }] });

interface Asked {
  messages: { content: string }[];
  stream?: boolean;
  stream_options?: { include_usage?: boolean };
}

async function answer({ messages, stream, stream_options }: Asked, response: ServerResponse) {
  const [tokens = 0, paceMs = 0] = messages.at(-1)!.content.split(' ', 2).map(Number);
  const usage = { prompt_tokens: 2, completion_tokens: tokens, total_tokens: tokens + 2 };
  response.setHeader('content-type', stream ? 'text/event-stream' : 'application/json');
  if (!stream) {
    const message = { role: 'assistant', content: countTo(tokens).join('') };
    const choices = [{ index: 0, message, finish_reason: 'stop' }];
    response.end(JSON.stringify({ ...head, object: 'chat.completion', choices, usage }));
    return;
  }
  for (const content of countTo(tokens)) {
    if (response.destroyed) return;
    if (!response.write(chunk({ content }))) await once(response, 'drain');
    if (paceMs) await sleep(paceMs);
  }
  response.end(
    `${chunk({}, 'stop')}${stream_options?.include_usage ? event({ choices: [], usage }) : ''}data: [DONE]\n\n`,
  );
}

if (import.meta.main) {
  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    if (request.method === 'POST') void json(request).then((asked) => answer(asked as Asked, response));
    else response.setHeader('content-type', 'application/json').end('{"data": [{"id": "scripted"}]}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`);
}
