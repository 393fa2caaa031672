import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { eventually } from '../support/eventually.ts';
import { callTools, contentsOf } from '../support/files.ts';
import { useProject } from '../support/project.ts';
import { oneBackend } from '../support/one-backend.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';
import { calculator, jobOf, promptOf, says, scriptedTeam, type TeamScript } from '../support/scripted-team.ts';

const world = useScriptedStack();
const project = useProject(world);
const call: typeof world.stack.call = (name, input) => world.stack.call(name, input);

function runTeam(script: TeamScript, more: object = {}) {
  world.model.respond = scriptedTeam(script);
  return call('run_team', { plan: '# Calculator\n\nBuild it.', cwd: project.root, test_command: '', ...more });
}
const jobs = () =>
  world.model.chats.filter(({ body }) => body.messages.at(-1)!.role !== 'tool').map(({ body }) => jobOf(body));
const statuses = async (run_id: string) =>
  Object.fromEntries((await call('get_run', { run_id })).tasks.map(({ id, status }) => [id, status]));
const task = (id: string, ...needs: string[]) => ({ id, files: [`${id}.js`], needs });

/** Allows each command, since this computer may have no sandbox. */
async function untilEnded(run_id: string) {
  for (;;) {
    const run = await call('get_run', { run_id, wait: true });
    if (run.status !== 'waiting') return run;
    await project.approve(run.approvalIds![0]!, { confirm_unsandboxed: true });
  }
}

test('builds a project through a rejected review and a failing test, for one Approve', async () => {
  project.write({ 'package.json': '{"scripts": {"test": "touch litter && node check.mjs"}}' });
  const started = await runTeam(calculator, { test_command: undefined });
  expect(started).toMatchObject({
    title: 'Calculator',
    status: 'waiting',
    note: expect.stringContaining('Run npm test'),
  });
  const run = await untilEnded(started.id);
  expect(run.text).toContain('3 of 3 tasks finished. The tests pass (npm test).');
  const outcomes = (id: string) =>
    run.steps.filter((step) => step.task === id).map(({ role, outcome }) => outcome ?? role);
  expect(outcomes('add')).toEqual([
    'builder',
    'No placeholders.',
    'Rejected: add subtracts.',
    'builder',
    'No placeholders.',
    'Approved.',
  ]);
  expect(outcomes('tests')).toEqual([
    'The tests fail: npm test: Exit code 1.',
    'builder',
    'No placeholders.',
    'The tests pass (npm test).',
    'Approved.',
  ]);
  const prompts = (job: string) =>
    world.model.chats.filter(({ body }) => jobOf(body) === job).map(({ body }) => promptOf(body));
  expect(prompts('code add').at(-1)).toContain('add subtracts.');
  expect(prompts('code tests')[0]).toContain('8 == 6');
  expect(prompts('review mul')[0]).toMatch(/^(?![^]*add\.mjs)[^]*\+ {2}return a \*\* b/);
  expect(world.model.chats[0]!.body.response_format).toMatchObject({ type: 'json_schema' });

  expect([Object.keys(contentsOf(project.root)), run.approvalIds?.length]).toEqual([['package.json'], 1]);
  await project.approve(run.approvalIds![0]!);
  expect(existsSync(project.path('litter'))).toBe(false);
  expect(() => execFileSync(process.execPath, ['check.mjs'], { cwd: project.root })).not.toThrow();
});

test('asks the planner again, naming each fault, and gives up with the reason', async () => {
  const list = (...tasks: object[]) =>
    says(`Here:\n\`\`\`json\n${JSON.stringify({ tasks: tasks.map((one) => ({ description: 'x', ...one })) })}\n\`\`\``);
  world.model.willReply(
    { refuse: { status: 400, message: 'response_format is unknown' } },
    list(task('a'), task('a')),
    list(task('a', 'b'), task('b', 'a')),
  );
  expect((await runTeam({ tasks: [task('a')] })).status).toBe('finished');
  const remarks = world.model.chats
    .slice(2, 4)
    .map(({ body }) => [body.response_format, body.messages.at(-1)!.content]);
  expect(remarks).toEqual([
    [undefined, expect.stringContaining('"a" is used twice')],
    [undefined, expect.stringContaining('a → b → a')],
  ]);

  world.model.willReply(says('Sure!'), says('Sure!'), says('Sure!'));
  const failed = await runTeam({ tasks: [] }, { fresh: true });
  expect(failed).toMatchObject({
    status: 'error',
    error: expect.stringContaining('plan failed: The model gave no usable answer in 3 tries'),
  });
});

test.each([
  ['Create `src/hello.py` with greet(name), which calls name.strip().', ['code write', 'review write']],
  ['Create hello.py, and use it in main.py.', ['plan', 'code a', 'review a']],
  ['Write a Node.js server with a database.', ['plan', 'code a', 'review a']],
])('asks a planner about "%s" only if it is more than one file', async (plan, asked) => {
  await runTeam({ tasks: [task('a')], code: () => ({ 'a.js': 'a' }) }, { plan });
  expect(jobs()).toEqual(asked);
});

test('plans a long plan in parts, each knowing the tasks so far', async () => {
  const parts = ['a', 'b'].map((id) =>
    says(JSON.stringify({ tasks: [{ ...task(id), needs: id === 'b' ? ['a'] : [], description: id }] })),
  );
  world.model.willReply(...parts);
  const plan = ['One', 'Two'].map((name) => `## ${name}\n\n${`${name} more. `.repeat(400)}`).join('\n\n');
  const { id } = await runTeam({ tasks: [task('a'), task('b')] }, { plan });
  expect(promptOf(world.model.chats[1]!.body)).toMatch(/^(?![^]*One more)[^]*Two more[^]*- a: a \(a\.js\)/);
  expect(await statuses(id)).toEqual({ plan: 'finished', 'plan-2': 'finished', a: 'finished', b: 'finished' });
});

test('runs tasks side by side unless they share a file, and keeps a coder to its own', async () => {
  const tasks = [task('a'), task('b'), { id: 'c', files: ['./A.js'] }];
  const code = (id: string) => ({
    ...callTools(['write_file', { path: `${id}.js`, content: id }], ['write_file', { path: 'b.js', content: id }]),
    holdAfter: 0,
  });
  const { id } = await runTeam(
    { tasks, code: (name) => (name === 'c' ? { 'c.js': 'c' } : code(name)) },
    { wait: false },
  );
  await eventually(() => expect(jobs().sort()).toEqual(['code a', 'code b', 'plan']));
  for (const chat of world.model.chats) chat.release();
  await untilEnded(id);
  expect(jobs().indexOf('code c')).toBeGreaterThan(jobs().indexOf('review a'));
  expect((await call('get_run_log', { run_id: id, types: ['refusal'] })).events).toMatchObject([
    { task: 'a', reason: 'b.js belongs to the task "b".' },
  ]);
});

test("takes a bare code block as a task's one file, unless the user has that file", async () => {
  project.write({ 'b.js': 'mine\n' });
  const run = await runTeam({
    tasks: [task('a'), task('b')],
    code: () => says('Here:\n```js\nrun();\n```\nUse it:\n```sh\nnode a.js\n```'),
  });
  expect(run.error).toContain('b failed: A check failed after 2 reworks: No file was changed.');
  await project.approve(run.approvalIds![0]!);
  expect(contentsOf(project.root)).toEqual({ 'a.js': 'run();\n', 'b.js': 'mine\n' });
});

test('bounds rework, fails what needs a failed task, and retries one task alone', async () => {
  const tasks = [task('a'), task('b', 'a'), task('c'), task('d')];
  const run = await runTeam({
    tasks,
    code: (id) => (id === 'c' ? { 'c.js': '// TODO: implement this\n' } : undefined),
    review: (id) => (id === 'a' ? 'Wrong.' : says('<think>REJECTED?</think>Verdict: **Rejected**\n- nit: the name')),
  });
  expect(run.error).toBe('a failed: Rejected after 2 reworks: Wrong. (2 more did not finish.)');
  expect(run.text).toMatch(
    /1 of 4 tasks finished[^]*b: It needs a, which failed[^]*This is a placeholder[^]*Minor findings[^]*nit: the name/,
  );
  expect((await call('list_approvals', { id: run.approvalIds![0] }))[0]!.warning).toContain('Not finished: a, b, c.');

  world.model.reset();
  world.model.respond = scriptedTeam({ tasks });
  await call('retry_run', { run_id: run.id, task: 'a' });
  expect(jobs()).toEqual(['code a', 'review a', 'code b', 'review b']);
  expect(await statuses(run.id)).toMatchObject({ a: 'finished', b: 'finished', c: 'failed' });
});

test('resumes the same plan, however it is saved, unless its changes were thrown away', async () => {
  const tasks = [task('a'), task('b', 'a')];
  const first = await runTeam(
    { tasks, code: (id) => (id === 'b' ? { text: ['…'], holdAfter: 0 } : undefined) },
    { wait: false },
  );
  await eventually(() => expect(jobs()).toContain('code b'));
  await call('cancel_run', { run_id: first.id });
  expect(await call('get_run', { run_id: first.id })).toMatchObject({
    status: 'cancelled',
    text: expect.stringContaining('1 of 2'),
  });

  world.model.reset();
  const again = await runTeam({ tasks }, { plan: '\uFEFF# Calculator \r\n\r\nBuild it.\r\n' });
  expect([again.id, again.status, jobs()]).toEqual([first.id, 'finished', ['code b', 'review b']]);
  expect((await runTeam({ tasks })).note).toContain('has been run already');
  await call('decide_approval', { approval_id: again.approvalIds![0]!, decision: 'reject' });
  expect((await runTeam({ tasks })).id).not.toBe(first.id);
});

test('takes a comment on its changes as one more task, and keeps the rest', async () => {
  const run = await runTeam({
    tasks: [task('a')],
    code: (id) => (id === 'revision-1' ? { 'README.md': 'Hello\n' } : undefined),
  });
  await call('decide_approval', { approval_id: run.approvalIds![0]!, decision: 'reject', comment: 'Add a README' });
  const { approvalIds } = await untilEnded(run.id);
  expect(promptOf(world.model.chats.at(-1)!.body)).toContain('Add a README');
  await project.approve(approvalIds![0]!);
  expect(Object.keys(contentsOf(project.root)).sort()).toEqual(['README.md', 'a.js']);
});

test('takes back its offer at a retry, and knows when a follow-up has had its changes rejected', async () => {
  const tasks = [task('a'), task('b')];
  const failed = await runTeam({ tasks, review: (id) => (id === 'b' ? 'Wrong.' : undefined) });
  world.model.respond = scriptedTeam({ tasks, pace: { holdAfter: 0 } });
  expect((await call('retry_run', { run_id: failed.id, wait: false })).approvalIds).toEqual([]);
  world.model.respond = scriptedTeam({ tasks, code: () => ({ 'b.js': 'new' }) });
  await eventually(async () => {
    for (const chat of world.model.chats) chat.release();
    expect((await call('get_run', { run_id: failed.id })).status).toBe('finished');
  });
  world.model.willReply(callTools(['write_file', { path: 'c.js', content: 'c' }]));
  const { approvalIds } = await call('follow_up', { run_id: failed.id, message: 'Add c' });
  await call('decide_approval', { approval_id: approvalIds![0]!, decision: 'reject' });
  expect((await runTeam({ tasks })).id).not.toBe(failed.id);
});

test('does not pass tests that have failed by no longer running them', async () => {
  project.write({ 'package.json': '{"scripts": {"test": "exit 1"}}' });
  const run = await runTeam(
    { tasks: [task('a')], code: (id) => (id === 'tests' ? { 'package.json': '{}' } : undefined) },
    { test_command: undefined },
  );
  await project.approve(run.approvalIds![0]!, { confirm_unsandboxed: true });
  const again = await call('get_run', { run_id: run.id, wait: true });
  expect(again.note).toContain('Run npm test');
  await call('decide_approval', { approval_id: again.approvalIds![0]!, decision: 'reject' });
  expect((await call('get_run', { run_id: run.id, wait: true })).error).toContain('The tests have failed');
});

test('writes a git trail at Approve, and touches no index, hook or uncommitted work', async () => {
  await expect(runTeam(calculator, { git_trail: true })).rejects.toThrow(/no git repository|is not granted/);
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@localhost', ...args], {
      cwd: project.root,
      encoding: 'utf8',
    }).trim();
  project.write({ 'src/add.mjs': 'committed\n', 'src/kept.txt': 'kept\n', 'src/.gitignore': 'index.*' });
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'First'],
    ['gc', '-q'],
  ])
    git(...args);
  project.write({ 'staged.txt': 'staged\n', 'src/add.mjs': 'uncommitted\n' });
  git('add', 'staged.txt');
  for (const hook of ['reference-transaction', 'post-commit'])
    writeFileSync(project.path(`.git/hooks/${hook}`), '#!/bin/sh\ntouch hooked\n', { mode: 0o755 });
  const state = () => ['index', 'HEAD'].map((name) => readFileSync(project.path(`.git/${name}`), 'latin1'));
  const before = state();

  const run = await runTeam(calculator, { git_trail: true });
  expect(git('branch', '--list', 'orchestrator/*')).toBe('');
  const { outcome } = await project.approve(run.approvalIds![0]!, { leave_out: ['check.mjs'] });
  const branch = /branch (orchestrator\/calculator-\S+)\. .*not on it: src\/index\.mjs\.$/.exec(outcome!)![1]!;
  expect([state(), existsSync(project.path('hooked'))]).toEqual([before, false]);
  const subjects = git('log', '--reverse', '--format=%s', branch).split('\n');
  expect(subjects.filter((subject) => !subject.includes('mul'))).toEqual([
    'First',
    'Uncommitted work that this builds on',
    'Plan: Calculator',
    'Tasks',
    'add: Write src/add.mjs',
    'Review of add: rejected',
    'add: rework',
    'Review of add: approved',
    'Review of index: approved',
  ]);
  expect(git('ls-tree', '-r', '--name-only', branch).split('\n')).toEqual([
    'src/.gitignore',
    'src/add.mjs',
    'src/kept.txt',
    'src/mul.mjs',
  ]);
  expect(git('show', `${branch}:src/add.mjs`)).toBe(project.read('src/add.mjs').trim());
  git('add', 'src');
  expect(() => git('merge', '--ff-only', branch)).not.toThrow();
  expect(() => git('fsck', '--strict')).not.toThrow();
});

test('refuses a folder that is not granted, and a plan over the limit', async () => {
  await expect(runTeam(calculator, { cwd: project.outside })).rejects.toThrow('needs a granted folder');
  await expect(runTeam(calculator, { plan: 'word '.repeat(50_000) })).rejects.toThrow('over the limit');
  expect(world.model.chats).toEqual([]);
});

test('runs each plan in a watched folder once', async () => {
  world.model.respond = scriptedTeam({ tasks: [task('a')] });
  project.write({
    'plans/README.md': '# Not a plan',
    'plans/One.MD': Buffer.from('\uFEFF# Watched\r\nDo it.', 'utf16le'),
  });
  for (const name of ['README.md', 'One.MD']) utimesSync(project.path(`plans/${name}`), 0, 0);
  world.stack.writeConfig(stringify({ ...oneBackend(world.model), team: { watch: [project.root, project.outside] } }));
  const watched = async () => (await call('list_runs', {})).filter(({ cwd }) => cwd === project.root);
  await eventually(async () => expect(await watched()).toMatchObject([{ title: 'Watched', status: 'finished' }]));
  await eventually(async () =>
    expect((await call('list_agents', {})).config?.warnings).toEqual([expect.stringContaining(project.outside)]),
  );
});
