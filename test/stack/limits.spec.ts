import { once } from 'node:events';
import { truncateSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { afterEach, expect, test } from '@jest/globals';
import { limits, MiB } from '@orchestrator/proto';
import { eventually } from '../support/eventually.ts';
import { callTools, wholeFiles } from '../support/files.ts';
import { useProject } from '../support/project.ts';
import { oneBackend } from '../support/one-backend.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';

// All five services share this heap, and the process ends if it runs out.
const world = useScriptedStack((model) => ({
  ...oneBackend(model),
  env: { NODE_OPTIONS: '--max-old-space-size=256' },
}));
const project = useProject(world);
afterEach(async () => expect((await fetch(`${world.stack.origin}/health`)).status).toBe(200));

const lines = (bytes: number) => `${'x'.repeat(63)}\n`.repeat(bytes / 64);

function post(path: string) {
  const { origin, token } = world.stack;
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  return request(`${origin}${path}`, { method: 'POST', headers }).on('error', () => undefined);
}

test('a message just under the limit is answered, and one over it is refused', async () => {
  const { stack, model } = world;
  await stack.call('chat_send', { message: 'x'.repeat(limits.messageBytes) });
  expect(model.chats[0]!.body.messages.at(-1)!.content.length).toBe(limits.messageBytes);
  await expect(stack.call('chat_send', { message: 'x'.repeat(1.9 * limits.messageBytes) })).rejects.toThrow('4 MiB');
});

test.each(['/api/chat', '/v1/chat/completions', '/mcp'])('a request to %s that never ends is refused', async (path) => {
  const outgoing = post(path);
  const endless = new Readable({ read: () => endless.push(Buffer.alloc(MiB, ' ')) });
  endless.pipe(outgoing);
  const ending = await once(outgoing, 'response').then(
    ([response]) => (response as { statusCode: number }).statusCode,
    (error: unknown) => (error as { code: string }).code,
  );
  outgoing.destroy();
  // A client that is still writing may see the reset before the status.
  expect([413, 'EPIPE', 'ECONNRESET']).toContain(ending);
});

test('a reply just under the limit is stored whole, and one that goes on is cut off', async () => {
  const { stack, model } = world;
  const piece = 'x'.repeat(1024);
  const pieces = (bytes: number) => Array<string>(bytes / piece.length).fill(piece);
  model.willReply({ text: pieces(limits.messageBytes) }, { text: pieces(10 * limits.messageBytes) });
  const reply = async () => (await stack.call('chat_send', { message: 'Go' })).messages.at(-1)!;
  expect((await reply()).content.length).toBe(limits.messageBytes);
  expect((await reply()).error).toContain('passed the limit of 4 MiB');
});

test('a client of /v1 that never reads is dropped, and its model is stopped', async () => {
  const { model } = world;
  const text = Array<string>(400_000).fill('x');
  model.willReply({ text: [...text, 'end'], holdAfter: text.length });
  const outgoing = post('/v1/chat/completions');
  outgoing.on('response', (response) => response.on('error', () => undefined).pause());
  outgoing.end(JSON.stringify({ model: 'box', stream: true, messages: [{ role: 'user', content: 'Go' }] }));
  await eventually(() => expect(model.chats[0]?.hungUp).toBe(true), 50_000);
  outgoing.destroy();
});

test('a file just under the limit is edited, and one of 4 GiB is refused', async () => {
  const body = lines(limits.editedFileBytes - 64);
  project.write({ 'large.txt': `old\n${body}`, 'huge.txt': 'old\n' });
  truncateSync(project.path('huge.txt'), 4096 * MiB);
  const edit = (path: string): [string, object] => ['edit_file', { path, old_text: 'old', new_text: 'new' }];
  const { pendingApproval } = await project.ask(callTools(edit('large.txt'), edit('huge.txt')));
  expect(project.results()[1]).toContain('8 MiB');
  await project.approve(pendingApproval!.id);
  expect(project.read('large.txt') === `new\n${body}`).toBe(true);
});

test('as many files as a change set holds are applied, and ten times as many are refused', async () => {
  const files = (count: number) =>
    wholeFiles(Object.fromEntries(Array.from({ length: count }, (_, n) => [`${n}.txt`, 'x'])));
  const refused = await project.ask(files(10 * limits.filesPerChangeSet), { text: ['Then not.'] });
  expect([refused.pendingApproval, JSON.stringify(refused.messages.at(-1)!.activity)]).toEqual([
    undefined,
    expect.stringContaining('at most 2000 files'),
  ]);
  await project.approve((await project.ask(files(limits.filesPerChangeSet))).pendingApproval!.id);
  expect(project.read(`${limits.filesPerChangeSet - 1}.txt`)).toBe('x');
});

test('a workflow at the limit runs, and one of ten times that is refused', async () => {
  const { stack } = world;
  const save = (count: number) =>
    stack.call('save_workflow', {
      id: 'long',
      settings: {
        description: 'Long',
        mode: 'parallel',
        steps: Array.from({ length: count }, () => ({ specialist: 'planner' })),
      },
    });
  await expect(save(10 * limits.stepsPerWorkflow)).rejects.toThrow(String(limits.stepsPerWorkflow));
  await save(limits.stepsPerWorkflow);
  await eventually(() =>
    stack.call('list_agents', {}).then(({ workflows }) => expect(workflows.map(({ id }) => id)).toContain('long')),
  );
  expect((await stack.call('run_workflow', { workflow: 'long', task: 'Go' })).status).toBe('finished');
});

test('a config just under the limit is read, and one of 4 GiB leaves it in force', async () => {
  const { stack, model } = world;
  const backends = { large: oneBackend(model).backends!.box };
  stack.writeConfig(
    `${JSON.stringify({ backends })}\n${lines(limits.configBytes - 1024)
      .replaceAll('\nx', '\n#')
      .replace('x', '#')}`,
  );
  const ids = async () => (await stack.call('list_agents', {})).backends.map(({ id }) => id);
  await eventually(async () => expect(await ids()).toEqual(['large']));
  truncateSync(join(stack.home, 'agents.config.yaml'), 4096 * MiB);
  await eventually(async () => expect((await stack.call('list_agents', {})).config!.errors.join()).toContain('1 MiB'));
  expect(await ids()).toEqual(['large']);
});
