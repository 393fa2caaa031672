import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Collector } from '../support/collector.ts';
import { eventually } from '../support/eventually.ts';
import { ScriptedModel } from '../support/scripted-model.ts';
import { Stack } from '../support/stack.ts';

const secrets = { prompt: 'the-prompt-5150', reply: 'the-reply-6160', providerKey: 'the-provider-key-7170' };
const callerSpan = '00f067aa0ba902b7';

let collector: Collector;
let model: ScriptedModel;

beforeAll(async () => {
  [collector, model] = await Promise.all([Collector.start(), ScriptedModel.start()]);
});
afterAll(() => Promise.all([collector.stop(), model.stop()]));

const backends = () => ({
  box: { type: 'llamacpp', baseUrl: model.baseUrl, model: 'scripted', apiKey: secrets.providerKey },
  claude: { type: 'anthropic', baseUrl: `http://127.0.0.1:${model.port}`, model: 'scripted' },
});

describe('with a collector named in .env', () => {
  let stack: Stack;
  let clientKey: string;
  const traces = { mcp: '', stream: '', failed: '', listing: '' };

  /** Sends a request as part of a trace of the caller's, and returns that trace's id. */
  async function send(path: string, body?: object) {
    const traceId = randomBytes(16).toString('hex');
    const response = await fetch(stack.origin + path, {
      method: body ? 'POST' : 'GET',
      body: JSON.stringify(body),
      headers: {
        ...(!path.startsWith('/mcp') && { authorization: `Bearer ${stack.token}` }),
        accept: 'application/json, text/event-stream',
        'content-type': 'application/json',
        traceparent: `00-${traceId}-${callerSpan}-01`,
      },
    });
    await response.text();
    return traceId;
  }

  const complete = (backend: string) =>
    send('/v1/chat/completions', {
      model: backend,
      stream: true,
      messages: [{ role: 'user', content: secrets.prompt }],
    });

  beforeAll(async () => {
    stack = await Stack.prepare({ backends: backends() });
    writeFileSync(
      join(stack.home, '.env'),
      `OTEL_EXPORTER_OTLP_ENDPOINT=${collector.origin}\nOTEL_EXPORTER_OTLP_PROTOCOL=http/json\nOTEL_EXPORTER_OTLP_HEADERS=x-team=a%20b`,
    );
    await stack.launch();
    clientKey = (await stack.call('create_client_key', { name: 'late' })).key;
    for (const path of ['/health', '/mcp/health', '/', `/mcp/${clientKey}`, `/nowhere/${clientKey}`]) await send(path);
    (await stack.follow()).close();

    const text = [secrets.reply];
    model.willReply({ text }, { text }, { refuse: { status: 400, message: `cannot read ${secrets.prompt}` } });
    traces.mcp = await send(`/mcp/${clientKey}`, {
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name: 'chat_send', arguments: { message: `@box ${secrets.prompt}`, wait: true } },
    });
    traces.stream = await complete('claude');
    traces.failed = await complete('box');
    await stack.call('list_downloads', {});
    traces.listing = await send('/api/agents');
    // At once, so that the last spans arrive only if the stop sends them.
    await stack.launcher.end('SIGTERM');
  });
  afterAll(() => stack.dispose());

  test("a tool call joins its caller's trace, which follows it over the bus", () => {
    expect(collector.pathsOf(traces.mcp)).toContain(
      'gateway POST /mcp/:key > gateway tools/call chat_send > gateway router.start_turn > router router.start_turn',
    );
    expect(collector.spans.find(({ name }) => name === 'POST /mcp/:key')).toMatchObject({
      parentSpanId: callerSpan,
      attributes: { 'http.response.status_code': 200 },
    });
  });

  test('a trace follows a stream', () => {
    expect(collector.pathsOf(traces.stream)).toContain(
      'gateway POST /v1/chat/completions > gateway router.complete > router router.complete',
    );
  });

  test('each service has its own name, though they share a process', () => {
    const services = (traceId: string | undefined) =>
      new Set(collector.spans.filter((span) => span.traceId === traceId).map(({ service }) => service));
    expect(services(traces.listing)).toEqual(new Set(['gateway', 'router', 'fs-writer', 'engine-manager']));
    const begunHere = collector.spans.find(({ name }) => name === 'GET /api/downloads');
    expect(services(begunHere?.traceId)).toEqual(new Set(['gateway', 'model-downloader']));
  });

  test('health checks, the GUI, the event stream and settings leave no spans', () => {
    const roots = collector.spans.filter(({ parentSpanId = callerSpan }) => parentSpanId === callerSpan);
    expect(roots.map(({ name }) => name).sort()).toEqual([
      'GET /api/agents',
      'GET /api/downloads',
      'POST /api/client-keys',
      'POST /mcp/:key',
      'POST /v1/chat/completions',
      'POST /v1/chat/completions',
    ]);
    expect(collector.spans.filter(({ name }) => /health|settings/.test(name))).toEqual([]);
  });

  test('a failure leaves its code, and no span holds a message or a key', () => {
    const failed = collector.spans.filter(
      ({ traceId, name }) => traceId === traces.failed && name === 'router.complete',
    );
    const marked = { status: { code: 2 }, attributes: { 'error.type': 'backend_failed' } };
    expect(failed).toMatchObject([marked, marked]);
    const sent = collector.posts.map(({ body }) => body).join('');
    for (const secret of [...Object.values(secrets), clientKey, stack.token]) expect(sent).not.toContain(secret);
  });

  test("the collector gets its headers, and no model gets the trace's id", () => {
    expect(collector.posts[0]).toMatchObject({ path: '/v1/traces', headers: { 'x-team': 'a b' } });
    expect(model.chats.map(({ headers }) => headers.traceparent)).toEqual([undefined, undefined, undefined]);
  });
});

test('a collector that refuses is named once, and one that hangs holds up neither a chat nor the stop', async () => {
  collector.posts.length = 0;
  collector.answer = 401;
  const stack = await Stack.start({
    backends: backends(),
    env: { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${collector.origin}/in/secret-path` },
  });
  try {
    for (const count of [1, 2]) {
      await stack.call('list_client_keys', {});
      await eventually(() => expect(collector.posts).toHaveLength(count));
    }
    expect(collector.posts[0]).toMatchObject({
      path: '/in/secret-path',
      headers: { 'content-type': 'application/x-protobuf' },
    });
    collector.answer = 'silence';
    const { messages } = await stack.call('chat_send', { message: '@box hello', wait: true });
    expect(messages.at(-1)?.content).toContain('hello');
    // A stop that waited for the exporter would end at its own deadline, with 1.
    await stack.launcher.end('SIGTERM');
    expect(await stack.launcher.exited).toBe(0);
    expect(stack.logs().filter(({ msg }) => String(msg).includes('collector'))).toMatchObject([
      { msg: expect.stringContaining(`${collector.origin} does not take traces (HTTP 401). Give its key in`) },
    ]);
  } finally {
    await stack.dispose();
  }
});
