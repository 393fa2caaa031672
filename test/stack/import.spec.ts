import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { readEnvFile } from '@orchestrator/common/disk';
import { stringify } from 'yaml';
import { eventually } from '../support/eventually.ts';
import { contentsOf, writeFiles } from '../support/files.ts';
import { fenced, wrap } from '../support/late-client.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';
import { scratchFolder } from '../support/stack.ts';

const world = useScriptedStack(() => ({ env: { GOOGLE_API_KEY: 'ours' } }));
const [original, project] = [scratchFolder('original'), scratchFolder('project')];
let first: { code: number | null; output: string };
let source: object;

const said = (content: string) => ({ role: 'user', speaker: 'user', label: 'You', content, createdAt: 1000 });
const reply = (content: string, more: object = {}) => ({
  ...said(content),
  role: 'assistant',
  speaker: 'box',
  ...more,
});
const chat = (id: string, title: string, ...messages: object[]) => ({
  [`.orchestrator/chats/${id}.json`]: `\uFEFF${JSON.stringify({ id, title, messages, agents: [], pin: 'auto', createdAt: 1000, updatedAt: 2000 }, null, 2).replaceAll('\n', '\r\n')}`,
});
const debate = [said('Which port?'), reply('Port 22', { phase: 'debate' }), reply('', { status: 'thinking' })];

beforeAll(async () => {
  const { baseUrl } = world.model;
  const terminal = wrap(fenced('enable secret hunter2'), 'Is it up?');
  writeFiles(original, {
    'agents.config.yaml': stringify({
      backends: {
        box: { type: 'llamacpp', baseUrl, model: 'scripted' },
        cloud: { type: 'openai', baseUrl, model: 'scripted' },
      },
    }),
    '.env': 'OPENAI_API_KEY=stale\r\nXAI_API_KEY=from-env\r\nAGENT_ORCHESTRATOR_GUI_PORT=1\r\n',
    '.orchestrator/secrets.env': 'OPENAI_API_KEY=theirs\nGEMINI_API_KEY=theirs\nRADIUS_SECRET="it\'s #1"\n',
    '.orchestrator/write-allowlist.json': JSON.stringify({ version: 1, directories: [project, join(project, 'gone')] }),
    '.orchestrator/logos/box.png': 'logo',
    '.orchestrator/models/gguf/acme--tiny/tiny-Q4_K_M.gguf': 'weights',
    'big-disk/small/config.json': '{}',
    'big-disk/small/model.safetensors': 'weights',
    '.orchestrator/chats/broken.json': '{"id": "bro',
    ...chat('plain', 'Ports', ...debate),
    ...chat('late', 'enable secret hunter2', said(terminal), reply('It is up.')),
    // Over the limit of a request, with device output only at its end.
    ...chat('long', 'Long', ...Array.from({ length: 9 }, () => said('x'.repeat(1_000_000))), said(terminal)),
  });
  symlinkSync(join(original, 'big-disk', 'small'), join(original, '.orchestrator', 'models', 'acme--small'));
  writeFiles(world.stack.stateDir, { 'secrets.env': 'HF_TOKEN=ours' });
  source = contentsOf(original);
  first = await world.stack.run('import', original);
});
afterAll(() => {
  for (const folder of [original, project]) rmSync(folder, { recursive: true });
});

test('brings everything over, names what it cannot, and leaves the source as it was', async () => {
  const { stack } = world;
  expect(first).toEqual({
    code: 1,
    output: expect.stringMatching(/3 added, 1 skipped\n.*broken\.json: It is damaged/),
  });
  expect(first.output).toContain(`${join(project, 'gone')} is not a folder`);
  expect(readEnvFile(join(stack.stateDir, 'secrets.env'))).toEqual({
    HF_TOKEN: 'ours',
    OPENAI_API_KEY: 'theirs',
    XAI_API_KEY: 'from-env',
    RADIUS_SECRET: "it's #1",
  });
  expect((await stack.call('list_allowed_dirs', {})).allowedDirectories).toEqual([project]);
  const { models } = await stack.call('list_local_models', {});
  expect(models.flatMap(({ downloaded, hfRepo }) => (downloaded ? hfRepo : [])).sort()).toEqual([
    'acme/small',
    'acme/tiny',
  ]);
  expect(existsSync(join(stack.stateDir, 'logos', 'box.png'))).toBe(true);
  expect(contentsOf(original)).toEqual(source);
});

test('a chat with device output is local-only, and its title is free of it', async () => {
  const { stack, model } = world;
  const threads = await stack.call('chat_list', {});
  expect(threads.map(({ title, localOnly }) => [title, localOnly])).toEqual([
    ['Ports', false],
    ['Long', true],
    ['Is it up?', true],
  ]);
  await eventually(async () => expect((await stack.call('list_agents', {})).backends).toHaveLength(2));
  await stack.call('chat_send', { thread_id: 'late', message: 'And now?', pin: 'cloud' });
  expect(model.chats).toEqual([]);
});

test('a chat goes on with its history, and a second import adds nothing and overwrites nothing', async () => {
  const { stack, model } = world;
  await stack.call('chat_send', { thread_id: 'plain', message: 'Why?', pin: 'box' });
  expect(model.chats[0]!.body.messages.slice(-3).map(({ content }) => content)).toEqual([
    'Which port?',
    'Port 22',
    'Why?',
  ]);

  writeFiles(original, chat('plain', 'Ports', ...debate, said('Theirs'), said('Theirs too')));
  const { output } = await stack.run('import', join(original, '.orchestrator'));
  expect([output.includes('added'), output.match(/already here/g)?.length]).toEqual([false, 6]);
  const { messages } = await stack.call('chat_get', { thread_id: 'plain' });
  expect(messages.flatMap(({ role, content }) => (role === 'user' ? content : []))).toEqual(['Which port?', 'Why?']);
});
