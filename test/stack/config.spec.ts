import { readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '@nats-io/transport-node';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import getPort from 'get-port';
import { stringify } from 'yaml';
import { eventually } from '../support/eventually.ts';
import { ScriptedModel } from '../support/scripted-model.ts';
import { oneBackend } from '../support/one-backend.ts';
import { repository, Stack } from '../support/stack.ts';

let model: ScriptedModel;
let stack: Stack;
beforeEach(async () => {
  model = await ScriptedModel.start();
});
afterEach(() => Promise.all([stack.dispose(), model.stop()]));

const agents = () => stack.call('list_agents', {});
const backendIds = async () => (await agents()).backends.map(({ id }) => id);

test('a change takes effect by itself, and a broken one leaves the last good config in force', async () => {
  stack = await Stack.start(oneBackend(model));
  const reader = await stack.follow();
  stack.writeConfig('backends:\n  box:\n    type: llamacpp\n    maxTokens: many\n    model: x\n');
  await eventually(async () =>
    expect((await agents()).config?.errors).toEqual([
      expect.stringMatching(/^agents.config.yaml:4: backends.box.maxTokens /),
    ]),
  );
  expect((await stack.call('chat_send', { message: 'Hi' })).messages[1]?.content).toBe('You said: Hi');
  expect(reader.events).toContainEqual({ type: 'catalog.changed' });

  // As editors save: a new file, renamed over the old.
  writeFileSync(
    join(stack.home, 'new'),
    stringify({ backends: { renamed: { type: 'vllm', baseUrl: model.baseUrl, model: 'scripted' } } }),
  );
  renameSync(join(stack.home, 'new'), join(stack.home, 'agents.config.yaml'));
  await eventually(async () => expect(await backendIds()).toEqual(['renamed']));
  expect((await agents()).config?.errors).toEqual([]);
});

test('a key goes to the backend that names it, and appears nowhere else', async () => {
  const secrets = {
    shell: 'sk-from-the-shell-0123',
    file: 'sk-from-dot-env-0123',
    stored: 'sk-from-secrets-0123',
    openai: 'sk-meant-for-openai-0123',
  };
  const backend = (apiKeyEnv?: string) => ({ type: 'openai', baseUrl: model.baseUrl, model: 'scripted', apiKeyEnv });
  stack = await Stack.start({
    env: {
      SHELL_KEY: secrets.shell,
      OPENAI_API_KEY: secrets.openai,
      OPENAI_CUSTOM_HEADERS: `x-key: ${secrets.openai}`,
      AGENT_ORCHESTRATOR_LOG_LEVEL: 'trace',
    },
    backends: {
      shell: backend('SHELL_KEY'),
      file: backend('FILE_KEY'),
      stored: backend('STORED_KEY'),
      none: backend(),
      path: { ...backend(), baseUrl: `${model.baseUrl}/\${SHELL_KEY}` },
    },
  });
  writeFileSync(
    join(stack.home, '.env'),
    `\uFEFFFILE_KEY = ${secrets.file} \r\nSTORED_KEY=overridden\r\nSHELL_KEY=overridden\r\n`,
  );
  writeFileSync(join(stack.stateDir, 'secrets.env'), `STORED_KEY="${secrets.stored}"\n`, { mode: 0o644 });
  const keySentBy = async (pin: string) => {
    await stack.call('chat_send', { message: 'Hi', pin });
    return model.chats.at(-1)!.headers.authorization;
  };
  for (const pin of ['stored', 'file', 'shell'] as const)
    await eventually(async () => expect(await keySentBy(pin)).toBe(`Bearer ${secrets[pin]}`));
  expect(await keySentBy('none')).toBeUndefined();
  expect(JSON.stringify(model.seenHeaders)).not.toContain(secrets.openai);
  expect(statSync(join(stack.stateDir, 'secrets.env')).mode & 0o777).toBe(0o600);

  const echoes = [400, 401].map((status) => ({ refuse: { status, message: `Bad key ${secrets.shell}` } }));
  model.willReply(...echoes);
  const refused = await Promise.all(echoes.map(() => stack.call('chat_send', { message: 'Hi', pin: 'shell' })));
  await fetch(`${stack.origin}/?token=${stack.token}`);
  const everything = JSON.stringify([refused, await agents(), stack.logs()]);
  expect(everything).toContain('Bad key [key]');
  for (const secret of [...Object.values(secrets), stack.token]) expect(everything).not.toContain(secret);
});

test("on the bus, a service cannot ask for the router's keys or listen to chats", async () => {
  stack = await Stack.start(oneBackend(model));
  const { port, password } = JSON.parse(readFileSync(join(stack.stateDir, 'services/fs-writer/bus.json'), 'utf8')) as {
    port: number;
    password: string;
  };
  const servers = `127.0.0.1:${port}`;
  await expect(connect({ servers })).rejects.toThrow(/Authorization/);
  const bus = await connect({ servers, user: 'fs-writer', pass: password, inboxPrefix: '_INBOX.fs-writer' });
  const ask = (pattern: string) => bus.request(pattern, JSON.stringify({ id: '1', pattern, data: { input: {} } }));
  expect((await ask('gateway.settings.fs-writer')).string()).toContain('output');
  await expect(ask('gateway.settings.router')).rejects.toThrow(/Permissions/);
  for (const subject of ['events', '_INBOX.router.>', 'router.>'])
    expect(String(await bus.subscribe(subject).closed)).toMatch(/Permissions/);
  await bus.close();
});

test('with no config it says how to get a model, then finds one as it appears', async () => {
  const port = await getPort({ host: '127.0.0.1' });
  stack = await Stack.start({
    env: { AGENT_ORCHESTRATOR_DISCOVERY: `ollama=${port},lmstudio=${port},vllm=${port},llamacpp=${port}` },
  });
  const { id: thread_id, messages } = await stack.call('chat_send', { message: 'Hi' });
  expect(messages[1]).toMatchObject({
    status: 'finished',
    speaker: 'orchestrator',
    content: expect.stringContaining('ollama pull'),
  });
  expect(await backendIds()).toEqual([]);

  await model.stop();
  model = await ScriptedModel.start(port);
  model.models = [];
  await eventually(async () =>
    expect((await agents()).setupHelp).toContain('ollama is running, but has no chat model'),
  );
  model.models = ['nomic-embed-text', 'small', 'large'];
  await eventually(async () =>
    expect((await agents()).backends).toMatchObject(
      [true, false, false, false].map((local) => ({ ready: true, local, modelChoices: ['small', 'large'] })),
    ),
  );
  await stack.call('chat_send', { message: 'Now?', thread_id, pin: 'lmstudio', model: 'large' });
  expect(model.chats[0]!.body).toMatchObject({ model: 'large', messages: [{ content: 'Now?' }] });
});

test('auto does not move a local chat to a remote backend when the engine goes down', async () => {
  const engine = await ScriptedModel.start();
  stack = await Stack.start({
    backends: { ...oneBackend(engine).backends, cloud: { type: 'openai', baseUrl: model.baseUrl, model: 'scripted' } },
  });
  const { id: thread_id } = await stack.call('chat_send', { message: 'Private' });
  await engine.stop();
  await eventually(async () => {
    const { messages } = await stack.call('chat_send', { message: 'Again', thread_id });
    expect(messages.at(-1)?.content).toContain('No local model is ready');
  });
  expect(model.chats).toEqual([]);
  expect((await stack.call('chat_send', { message: 'Again', thread_id, pin: 'cloud' })).lastBackend).toBe('cloud');
});

test('the example config loads as it is', async () => {
  stack = await Stack.prepare();
  // With its address swapped, so that no server of the developer's is probed.
  stack.writeConfig(
    readFileSync(join(repository, 'agents.config.example.yaml'), 'utf8').replaceAll(
      /127\.0\.0\.1:\d+/g,
      `127.0.0.1:${model.port}`,
    ),
  );
  await stack.launch();
  const { config, backends } = await agents();
  expect(config).toMatchObject({ errors: [], warnings: [] });
  expect(backends).toContainEqual(
    expect.objectContaining({ id: 'openai', ready: false, reason: 'openai has no key. Set OPENAI_API_KEY in .env.' }),
  );
});
