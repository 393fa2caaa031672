import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { limits, operations, routeOf } from '@orchestrator/proto';
import { stringify } from 'yaml';
import { eventually } from '../support/eventually.ts';
import { LateClient } from '../support/late-client.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';
import { Visitor } from '../support/visitor.ts';

const world = useScriptedStack();
const visitor = () => new Visitor(world.stack.origin);

async function configure(mcp: object = {}) {
  const { model, stack } = world;
  const mark = `m${String(Date.now())}`;
  const box = { type: 'llamacpp', baseUrl: model.baseUrl, model: 'scripted' };
  stack.writeConfig(stringify({ backends: { box, cloud: { ...box, type: 'openai', nickname: mark } }, mcp }));
  await eventually(async () => expect(JSON.stringify(await stack.call('list_agents', {}))).toContain(mark));
}

afterEach(() => rmSync(join(world.stack.home, '.env'), { force: true }));

describe('who may call what', () => {
  test("no operation's route answers without the owner's token", async () => {
    const { key } = await world.stack.call('create_client_key', { name: 'routes' });
    const stranger = visitor();
    for (const operation of Object.values(operations)) {
      const { method, path } = routeOf(operation);
      for (const headers of [{}, { authorization: `Bearer ${key}` }] as Record<string, string>[]) {
        const { status } = await stranger.send(method, path.replaceAll(/:\w+/g, 'x'), undefined, headers);
        expect([operation.name, status]).toEqual([operation.name, 401]);
      }
    }
  });

  test('a guest is offered, and can call, only the tools declared for guests', async () => {
    const { client } = await world.stack.mcp();
    const declared = Object.values(operations).filter(({ callers }) =>
      (callers as readonly string[]).includes('guest'),
    );
    expect((await client.listTools()).tools.map(({ name }) => name).sort()).toEqual(
      declared.map(({ name }) => name).sort(),
    );
    const before = world.stack.token;
    expect((await visitor().tool('rotate_token')).body).toMatch(/"isError":true|"error"/);
    expect(world.stack.token).toBe(before);
  });

  test('every response forbids framing and foreign content', async () => {
    for (const path of ['/', '/mcp/health', '/api/threads', '/nothing/here']) {
      expect((await visitor().send('GET', path)).headers).toMatchObject({
        'x-frame-options': 'DENY',
        'content-security-policy': expect.stringMatching(/^default-src 'self'(?!.*unsafe).*frame-ancestors 'none'/),
      });
    }
  });
});

describe('the listen host', () => {
  test.each(['0.0.0.0', '::', '*', '203.0.113.7', '172.32.0.1', '2001:db8::1', 'example.com'])(
    '%s is refused by the API, the config and the command',
    async (host) => {
      await expect(world.stack.call('set_listen_host', { host })).rejects.toThrow('wildcard and public');
      world.stack.writeConfig(stringify({ mcp: { listen_host: host } }));
      await eventually(async () =>
        expect((await world.stack.call('list_agents', {})).config?.errors.join()).toContain('wildcard and public'),
      );
      expect(await world.stack.call('get_access', {})).toMatchObject({ listenHost: 'loopback' });
      await configure();
    },
  );

  test('one in the environment that is refused stops the start, by name', async () => {
    const start = world.stack.cli(['start'], {
      AGENT_ORCHESTRATOR_GUI_HOST: '0.0.0.0',
      AGENT_ORCHESTRATOR_STATE_DIR: join(world.stack.home, 'other'),
    });
    expect(await start.exited).toBe(1);
    expect(start.output).toContain('AGENT_ORCHESTRATOR_GUI_HOST must be');
  });
});

describe('with guests off', () => {
  test('an address waits until it is admitted, and again once it is dismissed', async () => {
    await configure({ guests: false });
    const late = new LateClient(`${world.stack.origin}/mcp`);
    await expect(late.ask('Hello')).rejects.toThrow('127.0.0.1 waits to be admitted');
    await expect(late.ask('Hello')).rejects.toThrow('waits');
    const approvals = await world.stack.call('list_approvals', {});
    expect(approvals.map(({ action }) => action)).toEqual([{ kind: 'admit', address: '127.0.0.1' }]);

    await world.stack.call('decide_approval', { approval_id: approvals[0]!.id, decision: 'approve' });
    expect(await late.ask('Hello')).not.toEqual([]);
    expect((await visitor().tool('chat_list')).status).toBe(403);

    const dismiss = world.stack.cli(['access', 'dismiss', '127.0.0.1']);
    expect(await dismiss.exited).toBe(0);
    await expect(late.ask('Hello')).rejects.toThrow('waits');
  });

  test('an address that was refused does not ask again', async () => {
    await configure({ guests: false });
    const pest = visitor();
    const itsRequests = async () =>
      (await world.stack.call('list_approvals', {})).filter(({ summary }) => summary.includes(`${pest.address} `));
    await pest.tool('chat_list');
    await world.stack.call('decide_approval', { approval_id: (await itsRequests())[0]!.id, decision: 'reject' });
    expect((await pest.tool('chat_list')).body).toContain('has not admitted');
    expect(await itsRequests()).toEqual([]);
  });

  test('a directory that is set up wrongly shuts guests out, and says why', async () => {
    await configure();
    writeFileSync(
      join(world.stack.home, '.env'),
      'AGENT_ORCHESTRATOR_MCP_AUTH=ldap\nAGENT_ORCHESTRATOR_LDAP_URL=ldap://127.0.0.1:1\nAGENT_ORCHESTRATOR_LDAP_ALLOWED_GROUPS=#admins\n',
    );
    await eventually(async () =>
      expect((await world.stack.call('get_access', {})).problems.join()).toMatch(
        /must be an ldaps:.*ALLOWED_GROUPS is empty/,
      ),
    );
    expect((await visitor().tool('chat_list')).status).toBe(403);
    rmSync(join(world.stack.home, '.env'));
    await eventually(async () => expect((await world.stack.call('get_access', {})).loopbackGuests).toBe(true));
  });
});

describe('limits', () => {
  test('the request after the last of a minute gets 429, and others go on', async () => {
    await configure();
    const busy = visitor();
    const statuses = [];
    for (let sent = 0; sent < limits.requestsPerMinute; sent++) statuses.push((await busy.send('GET', '/mcp')).status);
    expect(statuses).not.toContain(429);
    const refused = await busy.tool('chat_list');
    expect(refused).toMatchObject({ status: 429, body: expect.stringContaining('1200 requests a minute') });
    expect(Number(refused.headers['retry-after'])).toBeGreaterThan(0);
    expect((await visitor().tool('chat_list')).status).toBe(200);
  });

  test('a client has 16 runs at once, and another when one ends', async () => {
    const { model, stack } = world;
    await configure();
    const { key } = await stack.call('create_client_key', { name: 'eager' });
    const client = await stack.mcp(key);
    const start = () => client.call('chat_send', { message: 'Hi', pin: 'box', wait: false });
    model.respond = () => ({ text: ['a', 'b'], holdAfter: 1 });
    const tries = await Promise.allSettled(Array.from({ length: limits.activeRuns + 4 }, start));
    const threads = tries.flatMap((one) => (one.status === 'fulfilled' ? [one.value] : []));
    expect(threads).toHaveLength(limits.activeRuns);

    await client.call('cancel_run', { run_id: threads.pop()!.lastRunId });
    threads.push(await eventually(start));
    for (const { lastRunId } of threads) await client.call('cancel_run', { run_id: lastRunId });
  });

  test('a client has 16 completions at once', async () => {
    const { model, stack } = world;
    const authorization = `Bearer ${(await stack.call('create_client_key', { name: 'many' })).key}`;
    const completion = { model: 'cloud', messages: [{ role: 'user', content: 'Hi' }] };
    const complete = () => visitor().send('POST', '/v1/chat/completions', completion, { authorization });
    model.respond = () => ({ text: ['a', 'b'], holdAfter: 1 });
    const tries = Array.from({ length: limits.activeRuns + 1 }, complete);
    expect(await Promise.race(tries)).toMatchObject({ status: 429, headers: { 'retry-after': '5' } });

    model.respond = undefined;
    for (const chat of model.chats) chat.release();
    expect((await Promise.all(tries)).filter(({ status }) => status === 200)).toHaveLength(limits.activeRuns);
    expect((await complete()).status).toBe(200);
  });

  test("a client's day of cloud tokens ends, while local models and the owner go on", async () => {
    const { stack } = world;
    await configure({ cloudTokensPerDay: 1500 });
    const { key } = await stack.call('create_client_key', { name: 'thrifty' });
    const complete = (model: string, token = key) =>
      visitor().send(
        'POST',
        '/v1/chat/completions',
        { model, messages: [{ role: 'user', content: 'Hi' }] },
        { authorization: `Bearer ${token}` },
      );
    expect([(await complete('cloud')).status, (await complete('cloud')).status]).toEqual([200, 200]);
    expect(await complete('cloud')).toMatchObject({
      status: 429,
      headers: { 'retry-after': expect.any(String) },
      body: expect.stringContaining("today's 1500 tokens"),
    });
    expect([(await complete('box')).status, (await complete('cloud', stack.token)).status]).toEqual([200, 200]);
  });

  test('a login has little room', async () => {
    expect(await visitor().send('POST', '/mcp/login', { username: 'x'.repeat(20_000) })).toMatchObject({
      status: 413,
      body: expect.stringContaining('16 KiB'),
    });
  });
});

test('a new token ends the old one and its streams, and leaves client keys alone', async () => {
  const { stack } = world;
  const old = stack.token;
  const { key } = await stack.call('create_client_key', { name: 'stays' });
  const stream = await stack.follow();
  const rotate = stack.cli(['token', '--rotate']);
  expect(await rotate.exited).toBe(0);

  expect(rotate.stdout.trim()).toBe(stack.token);
  await eventually(() => expect(stream.ended).toBe(true));
  const statusWith = async (token: string) => (await visitor().tool('chat_list', {}, `Bearer ${token}`)).status;
  expect([await statusWith(old), await statusWith(stack.token), await statusWith(key)]).toEqual([401, 200, 200]);
});
