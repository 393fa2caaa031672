import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { eventually } from '../support/eventually.ts';
import { callTools } from '../support/files.ts';
import { useProject } from '../support/project.ts';
import { oneBackend } from '../support/one-backend.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';
import { scratchFolder } from '../support/stack.ts';

// A computer with no sandbox. The sandboxes themselves are tried in the real tests.
const bin = scratchFolder('bin');
writeFileSync(join(bin, 'bwrap'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
afterAll(() => rmSync(bin, { recursive: true }));
const world = useScriptedStack((model) => ({
  ...oneBackend(model),
  env: { PATH: `${bin}:${process.env.PATH}`, OPENAI_API_KEY: 'hush-hush' },
}));
const project = useProject(world, { 'a.txt': 'one\n' });
const run = (command: string) => callTools(['run_command', { command }]);
const yes = (thread_id: string) =>
  world.stack.call('chat_approve', { thread_id, decision: 'approve', confirm_unsandboxed: true });

test('with no sandbox, the card says so and needs its own yes', async () => {
  const { id, pendingApproval, busy } = await project.ask(run('env; echo two >> a.txt; exit 3'));
  expect([busy, pendingApproval?.systemWideNote]).toEqual([false, expect.stringContaining('has no sandbox')]);
  await expect(project.approve(pendingApproval!.id)).rejects.toThrow('has no sandbox');
  await expect(
    project.approve(pendingApproval!.id, { confirm_unsandboxed: true, for_rest_of_run: true }),
  ).rejects.toThrow('Only a sandboxed');
  expect((await yes(id)).pendingApproval?.files).toEqual(['a.txt']);
  expect(project.results()).toEqual([expect.stringMatching(/PATH=.*Exit code 3\.\nChanged in the draft: a\.txt$/s)]);
  expect(project.results()[0]).not.toContain('hush');
  expect(project.read('a.txt')).toBe('one\n');
});

test('a host-wide install is marked as one', async () => {
  expect((await project.ask(run('cd src && sudo apt-get install jq'))).pendingApproval).toMatchObject({
    systemWideInstall: true,
    systemWideNote: expect.stringContaining('whole computer'),
  });
});

test('text in quotes makes no command host-wide', async () => {
  expect((await project.ask(run('grep -E "root|sudo" a.txt'))).pendingApproval?.systemWideInstall).toBe(false);
});

test('a follow-up while a command waits shares its draft', async () => {
  const { id: thread_id, pendingApproval } = await project.ask(
    callTools(['write_file', { path: 'b.txt', content: 'B' }], ['run_command', { command: 'cat b.txt c.txt' }]),
  );
  world.model.reset();
  world.model.willReply(callTools(['write_file', { path: 'c.txt', content: 'C' }]));
  await world.stack.call('chat_send', { thread_id, message: 'Also this' });
  await project.approve(pendingApproval!.id, { confirm_unsandboxed: true });
  expect((await world.stack.settled(thread_id)).pendingApproval?.files).toEqual(['b.txt', 'c.txt']);
  expect(project.results()[1]).toBe('BC\nExit code 0.');
});

test('a command overwrites neither what it was not shown nor, unannounced, what was saved meanwhile', async () => {
  project.write({ '.ignore': 'local.db', 'local.db': 'rows' });
  const { id: thread_id } = await project.ask(
    run(`sleep 0.1; echo mine > ${project.path('a.txt')}; echo theirs > a.txt`),
  );
  await yes(thread_id);
  expect((await world.stack.call('list_approvals', { thread_id }))[0]?.files).toMatchObject([
    { warning: expect.stringContaining('while the command ran') },
  ]);
  await yes((await project.ask(run('rm .ignore; echo x > local.db'))).id);
  expect(project.results()[0]).toContain('Not kept: local.db exists');
});

test('a refused command is not run, and the model goes on', async () => {
  const { id: thread_id } = await project.ask(run(`touch ${project.path('ran')}`));
  const { messages } = await world.stack.call('chat_approve', { thread_id, decision: 'reject', comment: 'Not now' });
  expect([project.results(), messages.at(-1)?.content, existsSync(project.path('ran'))]).toEqual([
    [expect.stringContaining('Not now')],
    'Done.',
    false,
  ]);
});

test('a stop withdraws a command that waits, and ends one that runs', async () => {
  const { stack, model } = world;
  const waiting = await project.ask(run('true'));
  expect((await stack.call('cancel_run', { run_id: waiting.lastRunId })).status).toBe('cancelled');
  expect((await stack.settled(waiting.id)).approvalRequired).toBe(false);

  model.reset();
  const running = await project.ask(run('sleep 100 & echo "child $!"; wait'));
  await project.approve(running.pendingApproval!.id, { confirm_unsandboxed: true });
  const child = await eventually(async () =>
    Number(
      /child (\d+)/.exec(
        (await stack.call('chat_get', { thread_id: running.id })).messages.at(-1)!.activity![0]!.output!,
      )![1],
    ),
  );
  await stack.call('cancel_run', { run_id: running.lastRunId });
  await eventually(() => expect(() => process.kill(child, 0)).toThrow('ESRCH'));
});

test('a command whose end was lost in a crash is put to the user again, not repeated', async () => {
  const { stack } = world;
  const { id, pendingApproval } = await project.ask(run(`echo ran >> ${project.path('count')}; sleep 2`));
  await project.approve(pendingApproval!.id, { confirm_unsandboxed: true });
  await eventually(() => project.read('count'));
  await stack.launcher.end();
  await stack.launch();
  await stack.settled(id);
  expect(await stack.call('list_approvals', { thread_id: id })).toMatchObject([
    { warning: expect.stringContaining('how it ended is not known') },
  ]);
  expect(project.read('count')).toBe('ran\n');
});

test('editing a message withdraws the command that its reply waits to run', async () => {
  const { id: thread_id, pendingApproval } = await project.ask(run('ls'));
  const edited = await world.stack.call('chat_send', { message: 'Never mind', thread_id, after_turn: 0 });
  expect(edited).toMatchObject({ approvalRequired: false, busy: false });
  await expect(project.approve(pendingApproval!.id, { confirm_unsandboxed: true })).rejects.toThrow('withdrawn');
});
