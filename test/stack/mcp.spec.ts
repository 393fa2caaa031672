import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import getPort from 'get-port';
import { eventually } from '../support/eventually.ts';
import { LateClient } from '../support/late-client.ts';
import { Program } from '../support/program.ts';
import { oneBackend } from '../support/one-backend.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';
import { repository, Stack } from '../support/stack.ts';

const world = useScriptedStack();

const overHttp = (path = '/mcp') => new StreamableHTTPClientTransport(new URL(path, world.stack.origin));
const overStdio = (env: Stack['env'], ...args: string[]) =>
  new StdioClientTransport({
    command: process.execPath,
    args: [join(repository, 'dist', 'index.js'), ...args],
    env: env as Record<string, string>,
  });

async function connected<T>(
  transport: Parameters<Client['connect']>[0],
  use: (client: Client) => Promise<T>,
  revision = '2025-11-25',
) {
  const options = revision.startsWith('2025')
    ? { supportedProtocolVersions: [revision] }
    : { versionNegotiation: { mode: { pin: revision } } };
  const client = new Client({ name: 'tests', version: '1' }, options);
  try {
    await client.connect(transport);
    return await use(client);
  } finally {
    await client.close();
  }
}

const hello = { name: 'chat_send', arguments: { message: 'Hello' } };
const toolNames = async (client: Client) => (await client.listTools()).tools.map(({ name }) => name);

describe.each(['2025-03-26', '2025-06-18', '2025-11-25', '2026-07-28'])('revision %s', (revision) => {
  test.each(['http', 'stdio'])('chats over %s, with progress', (way) =>
    connected(
      way === 'http' ? overHttp() : overStdio(world.stack.env),
      async (client) => {
        expect(client.getNegotiatedProtocolVersion()).toBe(revision);
        world.model.willReply({ text: ['Hi', ' there'], paceMs: 50 });
        const progress: unknown[] = [];
        const { content } = await client.callTool(hello, { onprogress: ({ message }) => void progress.push(message) });
        expect([progress[0], content]).toEqual(['Hi', [{ type: 'text', text: expect.stringContaining('Hi there') }]]);
      },
      revision,
    ),
  );
});

// The suite's other scenarios call fixture tools by name, or test capabilities that we do not declare.
const scenarios = {
  '2025-11-25': [
    'server-initialize',
    'ping',
    'tools-list',
    'resources-list',
    'prompts-list',
    'dns-rebinding-protection',
  ],
  '2026-07-28': [
    'server-stateless',
    'server-sse-multiple-streams',
    'tools-list',
    'resources-list',
    'prompts-list',
    'sep-2164-resource-not-found',
    'dns-rebinding-protection',
    'caching',
    'http-header-validation',
    'input-required-result-unsupported-methods',
  ],
};

describe.each(Object.entries(scenarios))('the conformance suite at %s', (revision, names) => {
  test.each(names)('%s', async (scenario) => {
    const { origin, home } = world.stack;
    const suite = join(repository, 'node_modules', '.bin', 'conformance');
    const run = new Program(
      process.execPath,
      [suite, 'server', '--url', `${origin}/mcp`, '--scenario', scenario, '--spec-version', revision],
      { cwd: home },
    );
    await run.exited;
    // A check that needs a fixture tool counts itself as failed.
    const untestable = run.output.match(/Error: Not testable: server does not list the diagnostic tool/g)?.length ?? 0;
    expect(run.output).toMatch(new RegExp(`Passed: [1-9]\\d*/\\d+, ${untestable} failed`));
  });
});

test('results fit their declared schemas, and only tools that read are marked so', () =>
  connected(overHttp(), async (client) => {
    const { tools } = await client.listTools();
    expect(tools.filter(({ outputSchema }) => !outputSchema)).toEqual([]);
    const reading = tools.filter(({ annotations }) => annotations?.readOnlyHint).map(({ name }) => name);
    expect(reading).toEqual(
      tools
        .map(({ name }) => name)
        .filter((name) => /^(list|get|recommend|fit|search)_|_(get|list|status|export)$/.test(name)),
    );
    // The client checks each against the schema that it has listed.
    expect((await client.callTool(hello)).structuredContent).toMatchObject({ busy: false });
    expect((await client.callTool({ name: 'chat_list' })).structuredContent).toMatchObject({
      items: expect.any(Array),
    });
  }));

test('the catalog is a resource, and the prompts take their arguments', () =>
  connected(overHttp(), async (client) => {
    expect((await client.readResource({ uri: 'agents://catalog' })).contents).toMatchObject([
      { text: expect.stringContaining('"id":"box"') },
    ]);
    expect(
      JSON.stringify(await client.getPrompt({ name: 'ship-feature', arguments: { goal: 'dark mode' } })),
    ).toContain('dark mode');
    expect(
      JSON.stringify(await client.getPrompt({ name: 'troubleshoot-pr', arguments: { pr_url: 'pull/7' } })),
    ).toContain('pull/7');
  }));

test('the core set is a dozen tools at most, and enough to chat', async () => {
  const core = await connected(overStdio(world.stack.env, '--tools', 'core'), toolNames);
  expect(core).toEqual(await connected(overHttp('/mcp?tools=core'), toolNames));
  expect(core).toEqual(expect.arrayContaining(['chat_send', 'chat_get', 'list_agents']));
  expect(core.length).toBeLessThan(Math.min(13, (await connected(overHttp(), toolNames)).length));
});

test('the bridge is a guest unless given a key, and says so when the key is wrong', async () => {
  const { env, token } = world.stack;
  expect(await connected(overStdio(env), toolNames)).not.toContain('list_client_keys');
  expect(await connected(overStdio({ ...env, AGENT_ORCHESTRATOR_KEY: token }), toolNames)).toContain(
    'list_client_keys',
  );
  await expect(connected(overStdio(env, '--key', 'ao_wrong'), toolNames)).rejects.toThrow(
    'unknown, or has been revoked',
  );
});

test('with no stack running, the bridge starts one that ends with it', async () => {
  const stack = await Stack.prepare(oneBackend(world.model));
  try {
    expect(JSON.stringify(await connected(overStdio(stack.env), (client) => client.callTool(hello)))).toContain(
      'You said: Hello',
    );
    await eventually(async () => expect(await stack.cli(['status']).exited).toBe(1));
  } finally {
    await stack.cli(['stop']).exited;
    await stack.dispose();
  }
});

test.each([
  ['alone', false],
  ['beside the GUI', true],
])('mcp:http serves MCP and no GUI, %s', async (_, beside) => {
  const port = await getPort({ host: '127.0.0.1' });
  const stack = await Stack.prepare({ ...oneBackend(world.model), env: { AGENT_ORCHESTRATOR_MCP_PORT: String(port) } });
  if (beside) await stack.launch();
  const door = stack.cli(['start', '--mcp-only']);
  try {
    await door.prints(/MCP +http/);
    const file = join(stack.stateDir, 'mcp.http.url');
    const url = readFileSync(file, 'utf8').trim();
    expect(await new LateClient(url).ask('Hello')).toMatchObject([{ speaker: 'box' }]);
    for (const path of ['/', '/v1/models']) expect((await fetch(`http://127.0.0.1:${port}${path}`)).status).toBe(404);

    if (!beside) await stack.launch();
    const { key } = await stack.call('create_client_key', { name: 'both' });
    await eventually(async () => expect((await fetch(`${url}/${key}`)).status).toBe(200));
    await stack.call('revoke_client_key', { name: 'both' });
    await eventually(async () => expect((await fetch(`${url}/${key}`)).status).toBe(401));

    await stack.cli(['stop']).exited;
    expect([await door.exited, await stack.launcher.exited, existsSync(file)]).toEqual([0, 0, false]);
  } finally {
    await door.end();
    await stack.dispose();
  }
});
