import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import type { LogEntry, Run } from '@orchestrator/proto';
import { stringify } from 'yaml';
import { eventually } from '../support/eventually.ts';
import { callTools } from '../support/files.ts';
import { Program } from '../support/program.ts';
import { useProject } from '../support/project.ts';
import { oneBackend } from '../support/one-backend.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';
import { calculator, promptOf, says, scriptedTeam } from '../support/scripted-team.ts';
import { repository } from '../support/stack.ts';

const world = useScriptedStack();
const project = useProject(world);
const call: typeof world.stack.call = (name, input) => world.stack.call(name, input);
const entry = join(repository, 'dist', 'cli.js');
const write = (content: string) => [callTools(['write_file', { path: 'a.txt', content }]), says('Written.')];

beforeAll(async () => {
  const workflows = {
    executed: { description: 'A test', steps: ['planner', { id: 'deploy', gate: 'record' }, 'reviewer'] },
    lost: { description: 'A test', steps: ['nobody'] },
  };
  world.stack.writeConfig(stringify({ ...oneBackend(world.model), workflows }));
  await eventually(async () => expect(JSON.stringify(await call('list_agents', {}))).toContain('executed'));
});

const started: Program[] = [];
afterEach(() => Promise.all(started.splice(0).map((program) => program.end())));

function spawn(command: string, args: string[], cwd = project.root, env = {}) {
  const program = new Program(command, args, { cwd, stdio: 'pipe', env: { ...world.stack.env, ...env } });
  started.push(program);
  return program;
}

/** Its standard input stays open, so a prompt would hang. */
const begin = (...args: string[]) => spawn(process.execPath, [entry, ...args]);

async function ended(program: Program) {
  return { code: await program.exited, stdout: program.stdout, all: program.output };
}
const cli = (...args: string[]) => ended(begin(...args));
const saying = (code: number, words: string) => ({ code, all: expect.stringContaining(words) });

test('a team builds the calculator from a plan file, through a rejected review and a failing test', async () => {
  world.model.respond = scriptedTeam(calculator);
  project.write({ 'plan.md': Buffer.from('\uFEFF# Calculator\r\n\r\nBuild it.\r\n', 'utf16le') });
  let run = await cli('run', '--plan', 'plan.md', '--test', 'node check.mjs');
  const id = /^Run (\w+)/.exec(run.all)![1]!;
  // A computer with no sandbox asks before each test run.
  for (let asked; (asked = /`approve (\w+) --confirm-unsandboxed`/.exec(run.all)); run = await cli('attach', id))
    await cli('approve', asked[1]!, '--confirm-unsandboxed');

  expect(promptOf(world.model.chats[0]!.body)).toContain('# Calculator\n\nBuild it.');
  expect(run.all).toMatch(/add: reviewer finished.*Rejected: add subtracts[^]*tests finished.*The tests fail/);
  expect(run.stdout).toMatch(/^3 of 3 tasks finished\. The tests pass \(node check\.mjs\)/);
  expect([run.code, existsSync(project.path('src'))]).toEqual([3, false]);
  const approval = /`approve (\w+)`/.exec(run.all)![1]!;
  expect((await cli('status')).stdout).toMatch(new RegExp(`is running at[^]*${approval} {2}Change check.mjs`));

  await cli('approve', approval);
  expect(() => execFileSync(process.execPath, ['check.mjs'], { cwd: project.root })).not.toThrow();
  const [status, runs, log, found] = await Promise.all([
    cli('status', id.slice(0, 6)),
    cli('runs', '--kind', 'team'),
    cli('logs', id, '--types', 'approval', '--json'),
    cli('search', 'calculator'),
  ]);
  expect([status.code, status.stdout]).toEqual([0, expect.stringMatching(/Tasks[^]*mul +finished[^]*Steps/)]);
  expect(runs.stdout).toMatch(new RegExp(`^${id} .* team +finished +Calculator\n$`));
  const entries = log.stdout.split(/(?<=\n)/).map((line) => JSON.parse(line) as LogEntry);
  expect(entries.slice(-2)).toMatchObject([{ status: 'requested' }, { status: 'approved' }]);
  expect(found.stdout).toContain(id);
});

test('chat streams an answer with its escapes spelled out, and goes on in its thread', async () => {
  world.model.willReply({ text: ['\u001B[2JFirst\r', '\nsecond'], holdAfter: 1 }, says('\u009B2J'));
  const chat = begin('chat', '--pin', 'box');
  chat.stdin.end('Piped in\n');
  await chat.prints(/First/);
  world.model.chats[0]!.release();
  expect(await ended(chat)).toMatchObject({ code: 0, stdout: '<U+001B>[2JFirst\nsecond\n' });

  const [thread] = await call('chat_list', {});
  const { stdout } = await cli('chat', '--json', '--thread', thread!.id.slice(0, 8), 'And', 'then?');
  expect(stdout).not.toContain('\u009B');
  expect(JSON.parse(stdout)).toMatchObject({ threadId: thread!.id, text: '\u009B2J', cwd: project.root });
  expect(promptOf(world.model.chats[1]!.body)).toBe('Piped in');
});

test('a run is detached from, cancelled and retried, with an exit code for each', async () => {
  world.model.willReply({ text: ['Half', 'way'], holdAfter: 1 }, { refuse: { status: 400, message: 'On fire' } });
  const attached = begin('run', '@builder', 'Go');
  const [, id = ''] = await attached.prints(/Given to builder\.[^]*Run (\w+)[^]*builder started/);
  await attached.end('SIGINT');
  expect(await ended(attached)).toMatchObject(saying(130, `\`cancel ${id}\``));
  const follower = begin('logs', id, '--follow');
  await follower.prints(/builder started/);
  expect(await cli('cancel', id)).toMatchObject(saying(0, 'cancelled'));
  expect(await ended(follower)).toMatchObject(saying(0, 'Cancelled'));
  expect((await cli('status', id)).code).toBe(4);

  const failed = await cli('retry', id);
  expect([failed.code, failed.all]).toEqual([1, expect.stringMatching(/^(?![^]*Cancelled)[^]*On fire[^]*`retry /)]);
  expect((await cli('retry', id, '--detach')).stdout).toMatch(new RegExp(`^${id}[-\\w]{28}\n$`));
});

test('wrong usage is refused with the next step, in JSON on request', async () => {
  const [flag, both, folder, file, run, agents] = await Promise.all([
    cli('run', '--json', '--max-turns', 'many', 'Go'),
    cli('run', '--git-trail', 'Go'),
    cli('run', '--team', '--cwd', '..', 'Go'),
    cli('run', '--plan', 'absent.md'),
    cli('logs', 'nothing', '--json'),
    cli('agents'),
  ]);
  expect([flag, run].map(({ code, stdout }) => [code, JSON.parse(stdout) as object])).toMatchObject([
    [2, { code: 'invalid_input', error: expect.stringContaining('--max-turns') }],
    [2, { code: 'not_found', nextStep: '`runs` lists them.' }],
  ]);
  expect([both, folder, file]).toMatchObject([
    saying(2, 'Add `--team`'),
    saying(2, `call add_allowed_dir '{"path":"${project.outside}"}'`),
    saying(2, `There is no file ${project.path('absent.md')}`),
  ]);
  expect(agents.stdout).toMatch(/box +ready[^]*lost +cannot run +there is no specialist "nobody"/);
  expect(world.model.chats).toEqual([]);
});

test('a closed pipe is no crash, and under `npm run cli` the folder is the one it was typed in', async () => {
  const line = '("$0" "$1" run --specialist builder --json Go; echo "exit $?" >&2) | true';
  const env = { npm_lifecycle_event: 'cli', INIT_CWD: project.root };
  const { all } = await ended(spawn('sh', ['-c', line, process.execPath, entry], repository, env));
  expect(all).toMatch(new RegExp(`in ${project.root}\n[^]*Finished\nexit 0\n$`));
});

const hasScript = /util-linux/.test(spawnSync('script', ['--version'], { encoding: 'utf8' }).stdout);

(hasScript ? describe : describe.skip)("on a terminal, which util-linux's `script` makes", () => {
  function onTerminal(args: string, cwd = project.root) {
    const program = spawn('script', ['-qec', `exec '${process.execPath}' '${entry}' ${args}`, '/dev/null'], cwd);
    let seen = 0;
    /** Types once the question has been asked anew, and returns what was shown before it. */
    async function answer(question: string, keys: string) {
      const shown = await eventually(() => {
        expect(program.output.slice(seen)).toContain(question);
        return program.output.slice(seen);
      });
      seen += shown.length;
      program.stdin.write(keys);
      return shown;
    }
    return { program, answer };
  }

  test('offers to grant the folder, and follows the work that a rejection asks for', async () => {
    world.model.respond = scriptedTeam({
      tasks: [{ id: 'a', files: ['a.js'] }],
      code: (id) => (id === 'revision-1' ? { 'README.md': 'Hello\n' } : undefined),
    });
    const { program, answer } = onTerminal('run --team --no-test Build it', project.outside);
    await answer('Let models read', 'y\r');
    expect(await answer('Approve? [y]es', 'n\r')).toContain('+// a 0');
    await answer('instead?', 'Add a README\r');
    expect(await answer('Approve? [y]es', 'y\r')).toContain('+Hello');
    expect(await ended(program)).toMatchObject(saying(0, 'Applied to README.md, a.js.'));
    expect(promptOf(world.model.chats.at(-1)!.body)).toContain('Add a README');
    await call('remove_allowed_dir', { path: project.outside });
  });

  test('takes no answer that was typed ahead, notices a decision made elsewhere, and leaves one for later', async () => {
    world.model.willReply({ ...write('one')[0], holdAfter: 0 }, says('Written.'), ...write('two'));
    const { program, answer } = onTerminal('run --specialist builder Go');
    await answer('builder started', 'y\r');
    await answer('y\r\n', '');
    await eventually(() => world.model.chats[0]!.release());
    await answer('Approve? [y]es', '');
    const [waiting] = await call('list_approvals', {});
    await call('decide_approval', { approval_id: waiting!.id, decision: 'reject', comment: 'Say two' });
    expect(await answer('Approve? [y]es', 'l\r')).toMatch(/decided elsewhere[^]*\+two/);
    expect([await program.exited, existsSync(project.path('a.txt'))]).toEqual([3, false]);
  });

  test("asks for a record gate's report, and takes a pasted one whole", async () => {
    world.model.willReply(says('The steps'));
    const { program, answer } = onTerminal('run --workflow executed Ship');
    expect(await answer('How did it go?', 's\r')).toContain('The steps');
    await answer('What did you run', 'make deploy\r3 pods up\r');
    expect(await program.exited).toBe(0);
    expect(promptOf(world.model.chats.at(-1)!.body)).toContain('make deploy\n3 pods up');
  });

  test('holds a conversation, in which Ctrl-C stops a reply and a command is asked about', async () => {
    const command = callTools(['run_command', { command: 'echo hi' }]);
    world.model.willReply({ text: ['Half', 'way'], holdAfter: 1 }, command, says('As you wish.'));
    const { program, answer } = onTerminal('chat --pin box');
    await answer('> ', 'One\r');
    await answer('Half', '\u0003');
    expect(await answer('> ', 'Two\r')).toContain('Stopped');
    expect(await answer('Approve? [y]es', 'n\r')).toContain('on a copy of');
    await answer('instead?', '\r');
    expect(await answer('> ', '\u0004')).toContain('As you wish.');
    expect(await ended(program)).toMatchObject(saying(0, 'chat --thread'));
    expect(promptOf(world.model.chats.at(-1)!.body)).toBe('One');
  });
});

test('an attached run outlasts a restart of the stack, and says nothing twice', async () => {
  world.model.willReply({ text: ['Half', 'way'], holdAfter: 1 }, says('Whole'));
  const attached = begin('run', '--specialist', 'builder', '--json', 'Go');
  await attached.prints(/builder started/);
  await eventually(() => expect(world.model.chats).toHaveLength(1));
  await world.stack.launcher.end('SIGTERM');
  await attached.prints(/Waiting for it to come back/);
  expect(await Promise.all([cli('runs'), cli('status')])).toMatchObject([
    saying(5, 'is not running'),
    saying(1, 'is not running'),
  ]);
  await world.stack.launch();
  const { code, stdout, all } = await ended(attached);
  expect([code, (JSON.parse(stdout) as Run).text, all.match(/^Started$/gm)]).toEqual([0, 'Whole', ['Started']]);
});
