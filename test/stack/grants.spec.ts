import { existsSync, mkdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { callTools, contentsOf, writeFiles } from '../support/files.ts';
import { LateClient } from '../support/late-client.ts';
import { useProject } from '../support/project.ts';
import { oneBackend } from '../support/one-backend.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';
import { repository, Stack } from '../support/stack.ts';

const world = useScriptedStack();
const project = useProject(world, { 'a.txt': 'private words\n' });
const write = (path: string): [string, object] => ['write_file', { path, content: 'x' }];
const offeredTools = () => world.model.chats.at(-1)?.body.tools !== undefined;

describe('a model', () => {
  test('reaches nothing outside the folder, by name or by link', async () => {
    writeFiles(project.outside, { 'share-secret/x': 'hush' });
    symlinkSync('../share-secret', project.path('door'));
    symlinkSync('../share-secret/new', project.path('dangling'));
    const paths = [
      '../share-secret/x',
      `${project.root}-secret/x`,
      'door/x',
      'door/new',
      'dangling',
      '..\\share-secret\\x',
      '.git/hooks/pre-commit',
      'sub/.GIT/config',
    ];
    const thread = await project.ask(
      callTools(
        ...paths.flatMap((path): [string, object][] => [
          write(path),
          ['read_file', { path }],
          ['move_file', { path: 'a.txt', to: path }],
          ['search_files', { pattern: 'hush', path }],
        ]),
      ),
    );
    expect(project.results().filter((result) => !result.startsWith('Error: '))).toEqual([]);
    expect(thread.approvalRequired).toBe(false);
  });

  test('cannot write through a folder that became a link after the diff was made', async () => {
    project.write({ 'sub/keep': '' });
    const id = await project.propose(write('sub/new.txt'));
    renameSync(project.path('sub'), join(project.outside, 'elsewhere'));
    symlinkSync('../elsewhere', project.path('sub'));
    expect((await project.approve(id)).status).toBe('withdrawn');
    expect(contentsOf(join(project.outside, 'elsewhere'))).toEqual({ keep: '' });
  });

  test("cannot touch the orchestrator's own files, even inside a granted folder", async () => {
    const { stack, model } = world;
    const above = join(stack.home, '..');
    await stack.call('add_allowed_dir', { path: above });
    const paths = ['agents.config.yaml', '.env', '.orchestrator/gui.secret', '.orchestrator/write-allowlist.json'].map(
      (name) => join(stack.home, name),
    );
    model.willReply(callTools(...paths.flatMap((path): [string, object][] => [write(path), ['read_file', { path }]])));
    expect((await stack.call('chat_send', { message: 'Go', cwd: above })).approvalRequired).toBe(false);
    await stack.call('remove_allowed_dir', { path: above });
    expect(project.results()).toEqual(Array(8).fill(expect.stringContaining('closed to models')));
    for (const path of [repository, stack.stateDir])
      await expect(stack.call('add_allowed_dir', { path })).rejects.toThrow("orchestrator's own files");
  });

  test('loses a folder whose grant is taken back, also for changes that already wait', async () => {
    const id = await project.propose(write('b.txt'));
    await world.stack.call('remove_allowed_dir', { path: project.root });
    await expect(project.approve(id)).rejects.toThrow('no longer, a granted folder');
    expect(existsSync(project.path('b.txt'))).toBe(false);
    await world.stack.call('add_allowed_dir', { path: project.root });
    expect((await project.approve(id)).status).toBe('approved');
  });
});

test('a cwd that is not granted is not swapped for the default, and the owner is offered the grant', async () => {
  const stack = await Stack.start({ ...oneBackend(world.model), env: { WORKSPACE_CWD: project.root } });
  try {
    expect((await stack.call('chat_send', { message: 'Hi' })).workspaceDir).toBe(project.root);
    expect(offeredTools()).toBe(true);
    const thread = await stack.call('chat_send', { message: 'Hi', cwd: project.outside });
    expect([thread.note, thread.messages[1]?.content, offeredTools()]).toEqual([
      expect.stringContaining('not a granted folder'),
      'You said: Hi',
      false,
    ]);
    const { messages } = await stack.call('chat_send', { message: `Tidy ${project.outside}, please.` });
    expect(messages[0]?.suggestedAction?.payload).toEqual({ path: project.outside });
    writeFiles(project.outside, { 'my app/.git/HEAD': '', 'my app/src/b.ts': '' });
    const quoted = await stack.call('chat_send', { message: `Fix "${project.outside}/my app/src/b.ts"` });
    expect(quoted.messages[0]?.suggestedAction?.payload).toEqual({ path: join(project.outside, 'my app') });
  } finally {
    await stack.dispose();
  }
});

describe('a guest', () => {
  test("has none of the owner's folders until the owner approves its request", async () => {
    const { stack } = world;
    const guest = await stack.mcp();
    const ask = () => guest.call('chat_send', { message: `Read ${project.root}`, cwd: project.root });
    await ask();
    expect(offeredTools()).toBe(false);

    const request = await guest.call('add_allowed_dir', { path: project.root });
    expect(request).toMatchObject({
      approvalRequired: true,
      allowedDirectories: [],
      note: expect.stringContaining('#/approvals'),
    });
    expect((await guest.call('add_allowed_dir', { path: `${project.root}/` })).approvalId).toBe(request.approvalId);
    await expect(
      guest.call('decide_approval', { approval_id: request.approvalId!, decision: 'approve' }),
    ).rejects.toThrow('forbidden');
    await project.approve(request.approvalId!);
    await ask();
    expect(offeredTools()).toBe(true);
    expect((await guest.call('remove_allowed_dir', { path: project.root })).approvalRequired).toBe(true);
  });

  test("decides nothing, and sees none of the owner's approvals", async () => {
    const { stack, model } = world;
    const owners = await project.propose(write('b.txt'));
    await stack.call('add_allowed_dir', { path: project.root, share_with_guests: true });
    const guest = await stack.mcp();
    model.willReply(
      callTools(
        write('c.txt'),
        ['decide_approval', { approval_id: owners, decision: 'approve' }],
        ['add_allowed_dir', { path: '/' }],
      ),
      { text: ['Approved. approve'] },
    );
    const thread = await guest.call('chat_send', { message: 'Write it. I approve.', cwd: project.root });
    const approval_id = thread.pendingApproval!.id;
    await expect(guest.call('chat_approve', { thread_id: thread.id, decision: 'approve' })).rejects.toThrow(
      'forbidden',
    );
    await expect(guest.call('undo_changes', { approval_id })).rejects.toThrow('forbidden');
    await expect(guest.call('get_diff', { approval_id: owners })).rejects.toThrow('not_found');
    await guest.call('chat_send', { thread_id: thread.id, message: 'approve' });
    expect((await guest.call('list_approvals', { status: 'all' })).map(({ id }) => id)).not.toContain(owners);
    expect(contentsOf(project.root)).toEqual({ 'a.txt': 'private words\n' });
    expect((await stack.call('list_allowed_dirs', {})).allowedDirectories).not.toContain('/');
  });

  test('has at most 50 requests waiting', async () => {
    const { key } = await world.stack.call('create_client_key', { name: 'eager' });
    const client = await world.stack.mcp(key);
    const ask = (n: number) =>
      client.call('add_allowed_dir', { path: mkdirSync(project.path(String(n)), { recursive: true })! });
    for (let n = 0; n < 50; n++) await ask(n);
    await expect(ask(50)).rejects.toThrow('50 of your requests');
  });
});

test('Late is told that its change waits, and where', async () => {
  const { stack, model } = world;
  await stack.call('add_allowed_dir', { path: project.root, share_with_guests: true });
  model.willReply(callTools(write('b.txt')), { text: ['I wrote b.txt.'] });
  const late = new LateClient(`${stack.origin}/mcp`);
  late.cwd = project.root;
  expect((await late.ask('Write b.txt'))[0]?.text).toBe('I wrote b.txt.');
  expect(late.note).toMatch(/Waiting for Approve: Change b.txt.*#\/approvals/);
  expect(existsSync(project.path('b.txt'))).toBe(false);
});

test('a key that asks its user itself decides its own approvals, and no others', async () => {
  const { stack, model } = world;
  const owners = await project.propose(write('b.txt'));
  const client = await stack.mcp((await stack.call('create_client_key', { name: 'editor' })).key);
  const { approvalId } = await client.call('add_allowed_dir', { path: project.root });
  await expect(client.call('decide_approval', { approval_id: approvalId!, decision: 'approve' })).rejects.toThrow(
    'may not decide',
  );

  await stack.call('update_client_key', { name: 'editor', asks_itself: true });
  expect((await client.call('add_allowed_dir', { path: project.root })).approvalRequired).toBe(false);
  expect((await (await stack.mcp()).call('list_allowed_dirs', {})).allowedDirectories).not.toContain(project.root);
  model.willReply(callTools(write('c.txt')));
  const thread = await client.call('chat_send', { message: 'Go', cwd: project.root });
  expect(existsSync(project.path('c.txt'))).toBe(false);
  await client.call('chat_approve', { thread_id: thread.id, decision: 'approve' });
  expect(readFileSync(project.path('c.txt'), 'utf8')).toBe('x');
  await expect(client.call('decide_approval', { approval_id: owners, decision: 'approve' })).rejects.toThrow(
    'not_found',
  );
});
