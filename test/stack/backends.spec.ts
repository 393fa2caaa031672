import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { limits } from '@orchestrator/proto';
import { ScriptedModel } from '../support/scripted-model.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';
import { tinyPng } from '../support/tiny-png.ts';

const key = 'first-key-0123456789-abcd';
const world = useScriptedStack(() => ({}));
let elsewhere: ScriptedModel;
const secretsFile = () => join(world.stack.stateDir, 'secrets.env');
const secrets = () => (existsSync(secretsFile()) ? readFileSync(secretsFile(), 'utf8') : '');
const config = () => readFileSync(join(world.stack.home, 'agents.config.yaml'), 'utf8');
const keysSeenBy = ({ seenHeaders }: ScriptedModel) => [
  ...new Set(seenHeaders.flatMap((one) => one.authorization ?? [])),
];
const addCloud = (more = {}) =>
  world.stack.call('add_backend', { preset: 'groq', key, base_url: world.model.baseUrl, ...more });

async function startFrom(text: string, env = '') {
  world.stack.writeConfig(text);
  writeFileSync(join(world.stack.home, '.env'), env);
  await world.stack.call('reload_env', {});
}

beforeAll(async () => {
  elsewhere = await ScriptedModel.start();
});
afterAll(() => elsewhere.stop());
beforeEach(async () => {
  rmSync(secretsFile(), { force: true });
  await startFrom('');
  world.model.models = ['scripted'];
  for (const server of [world.model, elsewhere]) server.reset();
});

test('one call saves a key, picks a model from the list, and gives a backend that answers', async () => {
  const { stack, model } = world;
  model.models = ['whisper-large', 'llama-guard-4', 'small', 'llama-3.1-70b-versatile', 'llama-3.3-70b-versatile'];
  const added = await addCloud();
  expect(added).toMatchObject({
    id: 'groq',
    ready: true,
    model: 'llama-3.3-70b-versatile',
    key: { masked: '••••abcd', source: 'secrets.env' },
  });
  expect((await stack.call('health_check', { backend: 'groq', mode: 'inference' })).ok).toBe(true);
  expect(keysSeenBy(model)).toEqual([`Bearer ${key}`]);
  // Not GROQ_API_KEY, which would also go to Groq's own host.
  expect(secrets()).toBe(`BACKEND_GROQ_API_KEY=${key}\n`);
  expect(statSync(secretsFile()).mode & 0o777).toBe(0o600);
  const shown = [added, await stack.call('list_backends', {}), config(), stack.launcher.output];
  expect(JSON.stringify(shown)).not.toContain(key);
});

test('a refused key is not saved, and nothing is added', async () => {
  world.model.onlyKey = 'another';
  await expect(addCloud({ model: 'scripted' })).rejects.toThrow('refused the key');
  expect([secrets(), config()]).toEqual(['', '']);
});

test.each([
  [{ preset: 'openai' }, 'OpenAI needs a key'],
  [{ preset: 'custom' }, 'needs an address'],
  [{ preset: 'nobody' }, 'preset'],
  [{ preset: 'claude-code', key }, 'takes no key'],
  [{ preset: 'cursor', key: 'two\nLINES=1' }, 'must be the key alone'],
  [{ preset: 'claude-code', id: '../up' }, 'only letters and digits'],
  [{ preset: 'claude-code', id: 'Auto' }, 'is taken'],
])('%j is refused', async (wish, error) => {
  await expect(world.stack.call('add_backend', wish)).rejects.toThrow(error);
});

test('a server that is down is added only if its model is named, and then says why it is not ready', async () => {
  const gone = await ScriptedModel.start();
  const wish = { preset: 'llamacpp', base_url: gone.baseUrl };
  await gone.stop();
  await expect(world.stack.call('add_backend', wish)).rejects.toThrow('does not answer');
  expect((await world.stack.call('add_backend', { ...wish, model: 'm' })).reason).toContain('Start its server');
});

test('a second key makes a second backend, and mends the first if that is not ready', async () => {
  await addCloud();
  expect(await addCloud({ key: 'second' })).toMatchObject({ id: 'groq-2', key: { masked: '••••' } });
  await world.stack.call('remove_backend', { id: 'groq-2' });
  expect(secrets()).toBe(`BACKEND_GROQ_API_KEY=${key}\n`);
  world.model.onlyKey = 'renewed';
  await world.stack.call('reload_env', {});
  expect(await addCloud({ key: 'renewed' })).toMatchObject({ id: 'groq', ready: true });
});

test('the first backend brings the discovered servers into the config, trusted no further than before', async () => {
  writeFileSync(secretsFile(), `AGENT_ORCHESTRATOR_DISCOVERY=ollama=${elsewhere.port},vllm=${elsewhere.port}\n`);
  const before = await world.stack.call('reload_env', {});
  expect((await addCloud()).note).toContain('Added to it too: ollama, vllm.');
  expect((await world.stack.call('list_backends', {})).slice(0, 2)).toMatchObject(
    before.map(({ id, local }) => ({ id, local, ready: true, discovered: false })),
  );
  expect(keysSeenBy(elsewhere)).toEqual([]);
});

test('a key follows its backend to another host only when the owner says so', async () => {
  const { stack } = world;
  const move = { id: 'groq', base_url: elsewhere.baseUrl };
  await addCloud();
  await expect(stack.call('update_backend', move)).rejects.toThrow(`BACKEND_GROQ_API_KEY to http://127.0.0.1:`);
  expect((await stack.call('update_backend', { ...move, send_key: false })).key).toBeUndefined();
  expect([keysSeenBy(elsewhere), secrets()]).toEqual([[], '']);

  await stack.call('update_backend', { id: 'groq', base_url: world.model.baseUrl, key });
  await stack.call('update_backend', { ...move, send_key: true });
  expect(keysSeenBy(elsewhere)).toEqual([`Bearer ${key}`]);
});

test('LM Studio is local on loopback alone', async () => {
  const added = await world.stack.call('add_backend', { preset: 'lmstudio', base_url: world.model.baseUrl });
  expect(added.local).toBe(true);
  // Never probed, so the address is not contacted.
  await startFrom(`${config()}    probe: false\n`);
  const moved = await world.stack.call('update_backend', { id: 'lmstudio', base_url: 'http://elsewhere.invalid' });
  expect(moved.local).toBe(false);
});

test('a new key is not handed to another host that reads the same variable', async () => {
  const entry = (url: string) => `{ type: openai, model: m, baseUrl: "${url}", apiKeyEnv: SHARED_KEY }`;
  await startFrom(
    `backends:\n  a: ${entry(world.model.baseUrl)}\n  b: ${entry(elsewhere.baseUrl)}\n`,
    'SHARED_KEY=old',
  );
  await expect(world.stack.call('update_backend', { id: 'a', key: '' })).rejects.toThrow('comes from .env');
  await world.stack.call('update_backend', { id: 'a', key });
  expect(keysSeenBy(elsewhere)).toEqual(['Bearer old']);
  expect(keysSeenBy(world.model)).toContain(`Bearer ${key}`);
});

test('an edit changes its own lines and no others', async () => {
  const text = `# Mine\r\n\r\n\r\nBackends:\r\n    box:   # the tower\r\n        type:  llamacpp\r\n        base_url: '${world.model.baseUrl}'\r\n        model: old # slow\r\n`;
  await startFrom(text);
  await world.stack.call('update_backend', { id: 'Box', model: 'new', nickname: 'Arc: Qwen' });
  expect(config()).toBe(`${text.replace('old', 'new')}        nickname: "Arc: Qwen"\r\n`);
});

test('a logo is judged by its content and size', async () => {
  const { stack } = world;
  await addCloud();
  const set = (bytes: Buffer) => stack.call('set_backend_logo', { id: 'groq', image: bytes.toString('base64') });
  await expect(set(Buffer.from('<svg xmlns="http://www.w3.org/2000/svg"/>'))).rejects.toThrow('does not hold a PNG');
  await expect(set(Buffer.concat([tinyPng], limits.logoBytes + 1))).rejects.toThrow('512 KiB');
  const { logoUrl } = await set(Buffer.concat([tinyPng], limits.logoBytes));
  const served = await fetch(logoUrl!, { headers: { authorization: `Bearer ${stack.token}` } });
  expect([served.headers.get('content-type'), (await served.bytes()).length]).toEqual(['image/png', limits.logoBytes]);
  expect((await set(Buffer.alloc(0))).hasLogo).toBe(false);
});

test('a guest can do none of it', async () => {
  const guest = await world.stack.mcp();
  await expect(guest.call('add_backend', { preset: 'claude-code' })).rejects.toThrow();
  await expect(guest.call('list_backends', {})).rejects.toThrow();
});

test('nor to a webhook that names it', async () => {
  const a = `{ type: openai, model: m, baseUrl: "${world.model.baseUrl}", apiKeyEnv: MY_KEY }`;
  const hook = `{ type: http, url: "${elsewhere.baseUrl}", headers: { Authorization: "Bearer \${MY_KEY}" } }`;
  await startFrom(`backends:\n  a: ${a}\n  hook: ${hook}\n`, 'MY_KEY=old');
  await world.stack.call('update_backend', { id: 'a', key });
  expect(secrets()).toBe(`BACKEND_A_API_KEY=${key}\n`);
});

test('an edit does not spread through an anchor, and inherited trust stays behind', async () => {
  const text = `backends:\n  a: &base\n    type: openai\n    model: m\n    local: true\n    baseUrl: ${world.model.baseUrl}\n  b:\n    <<: *base\n    baseUrl: ${elsewhere.baseUrl}\n`;
  await startFrom(text);
  await expect(world.stack.call('update_backend', { id: 'a', key })).rejects.toThrow('would also change b');
  expect([config(), secrets()]).toEqual([text, '']);
  expect(await world.stack.call('update_backend', { id: 'b', base_url: 'http://elsewhere.invalid' })).toMatchObject({
    local: false,
  });
});

test('a config that is not in UTF-8 is not rewritten', async () => {
  const bytes = Buffer.from(
    '# Büro\nbackends:\n  a: { type: openai, model: m, baseUrl: "http://elsewhere.invalid" }\n',
    'latin1',
  );
  world.stack.writeConfig(bytes);
  await world.stack.call('reload_env', {});
  await expect(world.stack.call('remove_backend', { id: 'a' })).rejects.toThrow('not in UTF-8');
  expect(readFileSync(join(world.stack.home, 'agents.config.yaml'))).toEqual(bytes);
});
