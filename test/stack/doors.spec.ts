import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { type IncomingMessage, request } from 'node:http';

import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, describe, expect, test } from '@jest/globals';
import { limits, operations, operationsByName, routeOf } from '@orchestrator/proto';
import { eventually } from '../support/eventually.ts';
import { oneBackend } from '../support/one-backend.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';

import { scratchFolder } from '../support/stack.ts';

const workspace = scratchFolder('workspace');
afterAll(() => rmSync(workspace, { recursive: true }));
const world = useScriptedStack((model) => ({ ...oneBackend(model), env: { WORKSPACE_CWD: workspace } }));
const apiRoutes = [
  ...[...operationsByName.values()].map(({ route }) => route),
  'GET /api/events',
  'GET /api/openapi.json',
];
const otherRoutes = [
  'GET /',
  'GET /logo.svg',
  'GET /health',
  'GET /mcp/health',
  'POST /mcp',
  'OPTIONS /mcp',
  'GET /nowhere',
];

/** Unlike `fetch`, this can set any header. */
async function http(route: string, headers: Record<string, string> = {}, body?: string, localAddress = '127.0.0.1') {
  const [method, path] = route.split(' ');
  const outgoing = request({
    host: '127.0.0.1',
    port: world.stack.port,
    method,
    path,
    headers,
    localAddress,
    agent: false,
  });
  const [response] = (await once(outgoing.on('error', () => undefined).end(body), 'response')) as [IncomingMessage];
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

const asOwner = () => ({ authorization: `Bearer ${world.stack.token}`, 'content-type': 'application/json' });

describe('who gets in', () => {
  test.each([...apiRoutes, 'GET /API/threads', 'GET /%61pi/threads', 'GET /api/threads/'])(
    '%s needs the token',
    async (route) => {
      expect((await http(route)).status).toBe(401);
      expect((await http(route, { authorization: 'Bearer not-the-token-at-all' })).status).toBe(401);
      expect((await http(`${route}?token=${world.stack.token}`)).status).toBe(401);
    },
  );

  test.each([...apiRoutes, ...otherRoutes])(
    '%s refuses a foreign Host or Origin, and offers no CORS',
    async (route) => {
      const strangers: Record<string, string>[] = [
        { host: 'example.com' },
        { host: `127.0.0.1.example.com:${world.stack.port}` },
        { origin: 'https://example.com' },
        { origin: 'null' },
        { origin: `http://127.0.0.1:${world.stack.port + 1}` },
      ];
      for (const stranger of strangers) {
        const { status, headers } = await http(route, { authorization: `Bearer ${world.stack.token}`, ...stranger });
        expect({ stranger, status }).toEqual({ stranger, status: 403 });
        expect(headers['access-control-allow-origin']).toBeUndefined();
      }
    },
  );

  test('a wrong token on /mcp is refused, not taken for a guest', async () => {
    await expect(world.stack.mcp('not-the-token-at-all')).rejects.toThrow(/key is unknown/);
  });

  test("a guest sees guests' threads only, and the owner sees all", async () => {
    const { stack } = world;
    const [guest, owner] = [await stack.mcp(), await stack.mcp(stack.token)];
    const mine = await owner.call('chat_send', { message: 'private' });
    const theirs = await guest.call('chat_send', { message: 'public' });
    expect((await guest.call('chat_list', {})).map(({ id }) => id)).toEqual([theirs.id]);
    expect((await owner.call('chat_list', {})).map(({ id }) => id)).toEqual([theirs.id, mine.id]);
    const thread_id = mine.id;
    await expect(guest.call('chat_get', { thread_id })).rejects.toThrow('not_found');
    await expect(guest.call('chat_send', { message: 'Hi', thread_id })).rejects.toThrow('not_found');
    await expect(guest.call('chat_delete', { thread_id })).rejects.toThrow('not_found');
    await expect(guest.call('cancel_run', { run_id: mine.lastRunId })).rejects.toThrow('not_found');
  });

  test("a guest learns nothing of the owner's folders or config, and cannot have other ports probed", async () => {
    const { stack, model } = world;
    const guest = await stack.mcp();
    expect((await stack.call('list_allowed_dirs', {})).allowedDirectories).toHaveLength(1);
    expect((await guest.call('list_allowed_dirs', {})).allowedDirectories).toEqual([]);
    expect(await guest.call('list_agents', {})).not.toHaveProperty('config');
    expect(await guest.call('llamacpp_status', { base_url: model.baseUrl })).toMatchObject({
      ready: true,
      models: ['scripted'],
    });
    await expect(guest.call('ollama_status', { base_url: model.baseUrl })).rejects.toThrow('forbidden');
    expect((await stack.call('ollama_status', { base_url: model.baseUrl })).ready).toBe(true);
    expect((await stack.call('ollama_status', { base_url: stack.origin })).reason).toMatch(/is not Ollama/);
  });
});

describe('one declaration', () => {
  test('gives each operation an MCP tool and an OpenAPI entry', async () => {
    const { tools } = await (await world.stack.mcp(world.stack.token)).client.listTools();
    expect(tools.map(({ name }) => name)).toEqual([...operationsByName.keys()]);
    const { paths } = JSON.parse((await http('GET /api/openapi.json', asOwner())).body) as {
      paths: Record<string, Record<string, object>>;
    };
    for (const operation of operationsByName.values()) {
      const { method, path } = routeOf(operation);
      expect(paths[path.replaceAll(/:(\w+)/g, '{$1}')]?.[method.toLowerCase()]).toMatchObject({
        operationId: operation.name,
      });
    }
  });

  test('describes what each operation really returns', async () => {
    const { stack } = world;
    mkdirSync(join(stack.stateDir, 'models', 'gguf'));
    writeFileSync(join(stack.stateDir, 'models', 'gguf', 'tiny-Q4_K_M.gguf'), 'GGUF');
    const propose = async (thread_id?: string) => {
      world.model.willReply({
        toolCalls: [{ name: 'write_file', arguments: { path: `${String(Date.now())}.txt`, content: 'Hi' } }],
      });
      return stack.call('chat_send', { message: 'Hi', thread_id });
    };
    const [thread, other] = [await propose(), await propose()];
    const input = {
      message: 'Hi',
      thread_id: thread.id,
      run_id: thread.lastRunId,
      name: 'a key',
      asks_itself: true,
      backend_id: 'box',
      token: '',
      approval_id: other.pendingApproval?.id,
      decision: 'approve',
      specialist: 'builder',
      workflow: 'review-only',
      task: 'Hi',
      goal: 'Hi',
      query: 'Hi',
      position: 1,
      host: 'loopback',
      address: '127.0.0.2',
    };
    const inner = mkdirSync(join(workspace, 'inner'), { recursive: true });
    const particular: Record<string, object> = {
      chat_approve: { approval_id: undefined },
      import_chat: {
        id: 'old',
        title: 'Old',
        createdAt: 1,
        updatedAt: 1,
        turns: [{ message: 'Hi', createdAt: 1, replies: [] }],
      },
      add_backend: { preset: 'llamacpp', id: 'second', base_url: world.model.baseUrl },
      update_backend: { id: 'second', nickname: 'Second' },
      set_backend_logo: { id: 'second', image: '' },
      save_specialist: { id: 'dba', settings: {} },
      save_workflow: { id: 'solo', settings: { description: 'Alone', steps: [{ specialist: 'dba' }] } },
      check_config: { text: 'colour: red' },
      add_allowed_dir: { path: inner },
      remove_allowed_dir: { path: inner },
    };
    const guest = await stack.mcp();
    const last = ['undo_changes', 'chat_delete'];
    // Those that need a Hub, an engine or a run in some state are called in tests of their own, and `call` checks every result.
    const needsModels =
      /^(start|stop|remove|delete|pull)_(?!allowed)|^(get_attachment|fit_model|download_(local_model|update)|control_download|retry_run|record_execution|save_config)$/;
    const names = (Object.keys(operations) as (keyof typeof operations)[])
      .filter((name) => !needsModels.test(name))
      .sort((a, b) => last.indexOf(a) - last.indexOf(b));
    for (const name of names) {
      const output = await stack.call(name, { ...input, ...particular[name] });
      expect(operations[name].output.parse(output)).toEqual(output);
    }
    await stack.call('remove_backend', { id: 'second' });
    expect((await guest.call('list_local_models', {})).models[0]).toMatchObject({
      name: 'tiny-Q4_K_M',
      quantization: 'Q4_K_M',
    });
  });

  test('fails alike through REST, MCP and the CLI', async () => {
    const { stack } = world;
    const error = 'chat_send cannot use its arguments (message: is empty).';
    await expect(stack.call('chat_send', { message: ' ' })).rejects.toThrow(error);
    await expect((await stack.mcp()).call('chat_send', { message: ' ' })).rejects.toThrow(error);
    const cli = stack.cli(['call', 'chat_send', '{"message": " "}']);
    expect([await cli.exited, cli.output]).toEqual([1, expect.stringContaining(error)]);
  });
});

test('a misspelt argument is refused, where ignoring it would start a new thread', async () => {
  const { body } = await http('POST /api/chat', asOwner(), '{"message": "Hi", "threadId": "t"}');
  expect(body).toContain('threadId: is spelled thread_id');
});

test('the CLI calls an operation as the owner', async () => {
  const cli = world.stack.cli(['call', 'chat_send', '{"message": "Hi"}']);
  await cli.exited;
  expect(JSON.parse(cli.output)).toMatchObject({ fromGuest: false, messages: [{}, { content: 'You said: Hi' }] });
});

test('an MCP client that asks for progress gets the answer as it is written', async () => {
  const { stack, model } = world;
  model.willReply({ reasoning: ['unseen'], text: ['Early', ' late'], holdAfter: 2 });
  const pieces: string[] = [];
  const thread = await (
    await stack.mcp()
  ).call('chat_send', { message: 'Hi' }, (piece) => {
    pieces.push(piece);
    model.chats[0]!.release();
  });
  expect(pieces).toEqual(['Early', ' late']);
  expect(thread).toMatchObject({ busy: false, approvalRequired: false });
});

test("Late's calls work with no session, and a guest at another address sees none of it", async () => {
  const headers = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    'mcp-protocol-version': '2025-03-26',
  };
  const rpc = async (method: string, params: object, from?: string) => {
    const reply = await http('POST /MCP/', headers, JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }), from);
    expect(reply.headers['mcp-session-id']).toBeUndefined();
    return (JSON.parse(/\{.*/.exec(reply.body)![0]) as { result: { content: [{ text: string }] } }).result;
  };
  const tool = async (name: string, args: object, from?: string) =>
    JSON.parse((await rpc('tools/call', { name, arguments: args }, from)).content[0].text) as { id: string };

  const hello = {
    protocolVersion: '2025-03-26',
    capabilities: { tools: {} },
    clientInfo: { name: 'late', version: '0.1.6' },
  };
  expect(await rpc('initialize', hello)).toMatchObject({ serverInfo: { name: 'agent-orchestrator' } });
  const sent = await tool('chat_send', { message: 'Hi', wait: false, pin: 'debate' });
  expect(sent).toMatchObject({
    busy: true,
    messages: [{ role: 'user' }, { role: 'assistant', status: 'thinking', speaker: 'box' }],
  });
  await eventually(async () => expect(await tool('chat_get', { thread_id: sent.id })).toMatchObject({ busy: false }));
  expect((await http('GET /mcp', { accept: 'text/event-stream' })).status).toBe(405);
  for (const route of ['GET /mcp', 'GET /mcp/health']) expect((await http(route)).body).toBe('{"ok":true}');
  // Only Linux has a second loopback address without set-up.
  if (process.platform === 'linux') expect(await tool('chat_list', {}, '127.0.0.2')).toEqual([]);
});

test('a request that cannot be read gets a problem with a next step', async () => {
  const broken = await http('POST /api/chat', asOwner(), '{"message":');
  expect([broken.status, JSON.parse(broken.body)]).toMatchObject([
    400,
    { code: 'invalid_input', nextStep: expect.stringContaining('JSON') },
  ]);
  const huge = await http('POST /mcp', { ...asOwner(), 'content-length': String(limits.requestBytes + 1) });
  expect([huge.status, huge.body]).toEqual([413, expect.stringContaining('8 MiB')]);
});

test('one request id runs through the logs of every service that took part', async () => {
  const servicesLogging = async (route: string, body?: string) => {
    const requestId = (await http(route, asOwner(), body)).headers['x-request-id'];
    return () =>
      new Set(
        world.stack
          .logs()
          .flatMap((line) => (line.requestId === requestId ? `${String(line.service)}: ${String(line.msg)}` : [])),
      );
  };
  const [agents, models, chat] = [
    await servicesLogging('GET /api/agents'),
    await servicesLogging('GET /api/downloads'),
    await servicesLogging('POST /api/chat', '{"message":"Hi"}'),
  ];
  await eventually(() => {
    expect(agents()).toEqual(
      new Set(['gateway: request', 'router: answered', 'engine-manager: answered', 'fs-writer: answered']),
    );
    expect(models()).toEqual(new Set(['gateway: request', 'model-downloader: answered']));
    expect(chat()).toEqual(
      new Set(['gateway: request', 'router: answered', 'fs-writer: answered', 'router: step ended']),
    );
  });
});
