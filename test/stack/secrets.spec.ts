import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { operations, routeOf } from '@orchestrator/proto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { stringify } from 'yaml';
import { Collector } from '../support/collector.ts';
import { eventually } from '../support/eventually.ts';
import { ScriptedModel } from '../support/scripted-model.ts';
import { Stack } from '../support/stack.ts';
import { Visitor } from '../support/visitor.ts';

const planted = {
  PROVIDER_KEY: 'planted-provider-key-4101',
  HF_TOKEN: 'hf_plantedHubToken4202',
  RADIUS_SECRET: 'planted-radius-secret-4303',
  LDAP_BIND_PASSWORD: 'planted-bind-password-4404',
  TOOL_TOKEN: 'planted-tool-token-4505',
};
const inlineKey = 'planted-inline-key-4606';
const password = 'planted-user-password-4707';

const silentRadius = createSocket('udp4');
let collector: Collector;
let model: ScriptedModel;
let stack: Stack;

beforeAll(async () => {
  await once(silentRadius.bind(0, '127.0.0.1'), 'listening');
  [collector, model, stack] = await Promise.all([Collector.start(), ScriptedModel.start(), Stack.prepare()]);
  const variables = {
    ...planted,
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.origin,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    AGENT_ORCHESTRATOR_LOG_LEVEL: 'debug',
    AGENT_ORCHESTRATOR_MCP_AUTH: 'ldap,radius',
    AGENT_ORCHESTRATOR_LDAP_URL: `ldaps://127.0.0.1:${model.port}`,
    AGENT_ORCHESTRATOR_LDAP_BIND_DN: 'cn=reader',
    AGENT_ORCHESTRATOR_LDAP_BASE_DN: 'dc=test',
    AGENT_ORCHESTRATOR_RADIUS_HOST: '127.0.0.1',
    AGENT_ORCHESTRATOR_RADIUS_PORT: silentRadius.address().port,
  };
  writeFileSync(
    join(stack.home, '.env'),
    Object.entries(variables)
      .map((pair) => `${pair.join('=')}\n`)
      .join(''),
  );
  const at = { baseUrl: model.baseUrl, model: 'scripted' };
  stack.writeConfig(
    stringify({
      backends: {
        cloud: { type: 'openai', ...at, apiKeyEnv: 'PROVIDER_KEY' },
        box: { type: 'llamacpp', ...at, apiKey: inlineKey },
      },
      toolServers: {
        chatty: {
          command: process.execPath,
          args: ['-e', 'console.error("Refused:", process.env.TOKEN); process.exit(1)'],
          env: { TOKEN: '${TOOL_TOKEN}' },
        },
      },
      specialists: { clerk: { backend: 'box', tools: 'chatty' } },
    }),
  );
  await stack.launch();
});
afterAll(async () => {
  await stack.dispose();
  silentRadius.close();
  await Promise.all([collector.stop(), model.stop()]);
});

test('no secret is in a log, a response, an event, a trace, an export or a database', async () => {
  const { key } = await stack.call('create_client_key', { name: 'app' });
  const { password: busPassword } = JSON.parse(
    readFileSync(join(stack.stateDir, 'services', 'gateway', 'bus.json'), 'utf8'),
  ) as {
    password: string;
  };
  const secrets = [...Object.values(planted), inlineKey, password, key, stack.token, busPassword];
  const visitor = new Visitor(stack.origin);
  const seen: Record<string, unknown> = { events: (await stack.follow()).events };
  const send = async (method: string, path: string, body?: object, authorization = `Bearer ${stack.token}`) => {
    seen[`${String(Object.keys(seen).length)} ${method}`] = await visitor.send(method, path, body, { authorization });
  };

  // Providers and tool servers do repeat a key in their errors.
  model.respond = () => ({
    refuse: { status: 400, message: `Incorrect API key: ${String(model.chats.at(-1)?.headers.authorization)}` },
  });
  for (const backend of ['cloud', 'box']) {
    await send('POST', '/api/chat', { message: 'Hi', pin: backend });
    await send('POST', '/api/health-check', { backend, inference: true });
    await send(
      'POST',
      '/v1/chat/completions',
      { model: backend, messages: [{ role: 'user', content: 'Hi' }] },
      `Bearer ${key}`,
    );
  }
  await send('POST', '/api/dispatch', { specialist: 'clerk', task: 'Hi' });
  await send('POST', '/api/check-tools', {});
  await send('POST', '/api/downloads', { model: 'some/model' });
  await send('POST', '/mcp/login', { username: 'someone', password }, '');
  await send('POST', `/mcp/${key}`, { jsonrpc: '2.0', id: 1, method: 'tools/list' });
  for (const path of [
    `/mcp/${key}x`,
    `/no/route?token=${stack.token}`,
    `/?token=${stack.token}`,
    '/health',
    '/api/openapi.json',
  ])
    await send('GET', path);
  for (const { method, path } of Object.values(operations).map(routeOf))
    if (method === 'GET' && !path.includes(':')) await send(method, path);
  for (const { id } of await stack.call('list_runs', {}))
    for (const part of ['', '/log', '/log.jsonl', '/steps/0']) await send('GET', `/api/runs/${id}${part}`);
  for (const command of ['doctor', 'agents', 'access']) {
    const program = stack.cli([command]);
    await program.exited;
    seen[command] = program.output;
  }
  await eventually(() => expect(collector.spans.map(({ name }) => name).join()).toContain('log.jsonl'));
  seen.traces = collector.posts;
  seen.log = stack.launcher.output.replace(`/?token=${stack.token}`, '');
  for (const file of readdirSync(stack.stateDir, { recursive: true, encoding: 'utf8' }))
    if (/\.db(-wal)?$/.test(file)) seen[file] = readFileSync(join(stack.stateDir, file), 'latin1');

  const everything = JSON.stringify(seen);
  for (const sign of ['Incorrect API key', 'Refused:', 'failed at the last login', 'SQLite format'])
    expect(everything).toContain(sign);
  const leaks = Object.entries(seen).flatMap(([place, content]) =>
    secrets.filter((secret) => JSON.stringify(content).includes(secret)).map((secret) => `${secret} in ${place}`),
  );
  expect(leaks).toEqual([]);
});
