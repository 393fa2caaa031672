import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { eventually } from '../support/eventually.ts';
import { Program } from '../support/program.ts';
import { ScriptedModel } from '../support/scripted-model.ts';
import { oneBackend } from '../support/one-backend.ts';
import { repository, Stack } from '../support/stack.ts';

let model: ScriptedModel;
let stack: Stack;
beforeEach(async () => {
  model = await ScriptedModel.start();
  stack = await Stack.prepare(oneBackend(model));
});
const replicas: Program[] = [];
afterEach(() => Promise.all([stack.dispose(), model.stop(), ...replicas.splice(0).map((replica) => replica.end())]));

/** Returns once it has answered a call, and so has its settings. */
async function addRouter() {
  const replica = stack.cli(['container', 'run', 'router'], { TMPDIR: stack.home });
  replicas.push(replica);
  await eventually(async () => {
    await stack.call('list_agents', {});
    expect(replica.output).toContain('catalog');
  });
  return replica;
}

const npm = (...args: string[]) =>
  new Program('npm', args, { cwd: repository, env: { ...stack.env, npm_config_update_notifier: 'false' } });
const busPid = () => Number(readFileSync(join(stack.stateDir, 'services/nats/nats.pid'), 'utf8'));
const database = () => join(stack.stateDir, 'services/router/router.db');
const advertiseFiles = () =>
  [stack.stateDir, join(stack.home, '.config/agent-orchestrator')].flatMap((dir) => [
    join(dir, 'mcp.gui.url'),
    join(dir, 'mcp.url'),
  ]);
const leavesNoProcess = (program: Program) => eventually(() => expect(program.alive).toBe(false));

async function failure(program: Program) {
  expect(await program.exited).toBe(1);
  await leavesNoProcess(program);
  return program.output;
}

test.each(['Ctrl-C', 'npm run gui:stop'])(
  'npm start prints both URLs and advertises; %s leaves nothing behind',
  async (way) => {
    const { launcher } = await stack.launch(npm('start'));
    expect(launcher.output).toContain(`${stack.origin}/?token=${stack.token}`);
    expect(launcher.output).not.toMatch(/Installing|Building/);
    for (const file of advertiseFiles())
      expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o777]).toEqual([`${stack.origin}/mcp\n`, 0o600]);
    model.willReply({ text: ['Half', ' more'], holdAfter: 1 });
    const { id } = await stack.call('chat_send', { message: 'Go', wait: false });
    await stack.follow(id);

    if (way === 'Ctrl-C') launcher.signalGroup('SIGINT');
    else expect(await npm('run', 'gui:stop').exited).toBe(0);
    await launcher.exited;
    await leavesNoProcess(launcher);
    expect(advertiseFiles().filter(existsSync)).toEqual([]);
    expect(stack.logs().filter(({ level }) => Number(level) >= 50)).toEqual([]);

    await stack.launch();
    expect((await stack.settled(id)).messages[1]?.content).toBe('You said: Go');
  },
);

test('a second start, or a busy port, says what is running and what to do', async () => {
  await stack.launch();
  expect(await failure(stack.cli(['start']))).toMatch(
    new RegExp(`already running at ${stack.origin}.*\\n.*npm run gui:stop`),
  );
  const elsewhere = { AGENT_ORCHESTRATOR_STATE_DIR: 'other' };
  expect(await failure(stack.cli(['start'], elsewhere))).toContain('in use by another Agent Orchestrator');
  const onModelsPort = stack.cli(['start'], { ...elsewhere, AGENT_ORCHESTRATOR_GUI_PORT: String(model.port) });
  expect(await failure(onModelsPort)).toMatch(/in use by another program.\n.*AGENT_ORCHESTRATOR_GUI_PORT/);
  expect((await stack.call('chat_send', { message: 'Hi' })).messages[1]?.content).toBe('You said: Hi');
});

test('after SIGKILL of everything, every acknowledged message is there and gets one answer', async () => {
  const acknowledged = new Map<string, string[]>();
  for (let round = 0; round < 3; round++) {
    await stack.launch();
    model.willReply(...Array.from({ length: 30 }, () => ({ text: ['Whole ', 'answer'], paceMs: 40 })));
    let count = 0;
    const sender = async () => {
      for (let thread_id: string | undefined; ;) {
        const message = `message ${round}.${count++}`;
        thread_id = (await stack.call('chat_send', { message, thread_id, wait: false })).id;
        acknowledged.set(thread_id, [...(acknowledged.get(thread_id) ?? []), message]);
        if (count >= 12 + round * 5) stack.launcher.signalGroup('SIGKILL');
      }
    };
    await Promise.allSettled([sender(), sender(), sender()]);
    await stack.launcher.exited;
  }
  await stack.launch();
  expect([...acknowledged.values()].flat().length).toBeGreaterThan(30);
  for (const [id, sent] of acknowledged) {
    const { messages } = await stack.settled(id);
    const asked = messages.filter(({ role }) => role === 'user').map(({ content }) => content);
    expect(asked.slice(0, sent.length)).toEqual(sent);
    const whole = { status: 'finished', content: expect.stringMatching(/^(Whole answer|You said: message [\d.]+)$/) };
    expect(messages.filter(({ role }) => role === 'assistant')).toMatchObject(asked.map(() => whole));
  }
});

test('a restart asks again only for the reply that was cut off, and ends the bus that was left behind', async () => {
  const { launcher } = await stack.launch();
  const { id: thread_id } = await stack.call('chat_send', { message: 'First' });
  model.willReply({ text: ['Half', ' more'], holdAfter: 1 });
  await stack.call('chat_send', { message: 'Second', thread_id, wait: false });
  await stack.lastMessageReads(thread_id, 'Half');
  process.kill(launcher.pid, 'SIGKILL');
  await launcher.exited;
  expect(launcher.alive).toBe(true);

  await stack.launch();
  await leavesNoProcess(launcher);
  expect((await stack.settled(thread_id)).messages.map(({ content }) => content)).toEqual([
    'First',
    'You said: First',
    'Second',
    'You said: Second',
  ]);
  expect(model.chats.map(({ body }) => body.messages.at(-1)?.content)).toEqual(['First', 'Second', 'Second']);
});

test('a bus that dies is started again, and the reply in progress is not asked twice', async () => {
  await stack.launch();
  model.willReply({ text: ['Half', ' more'], holdAfter: 1 });
  const { id: thread_id } = await stack.call('chat_send', { message: 'Go', wait: false });
  await stack.call('chat_send', { message: 'Next', thread_id, wait: false });
  const reader = await stack.follow(thread_id);
  process.kill(busPid(), 'SIGKILL');
  await eventually(() => expect(reader.ended).toBe(true));

  expect((await eventually(() => stack.call('chat_get', { thread_id }))).messages[1]?.content).toBe('Half');
  model.chats[0]!.release();
  expect((await stack.settled(thread_id)).messages.map(({ content }) => content)).toEqual([
    'Go',
    'Half more',
    'Next',
    'You said: Next',
  ]);
  expect(model.chats).toHaveLength(2);
});

test('after a restart of the bus, a router that is slow to reconnect keeps its runs', async () => {
  await stack.launch();
  const replica = await addRouter();
  while (!replica.output.includes('start_turn')) {
    model.willReply({ text: ['Half', ' more'], holdAfter: 1 });
    const { id } = await stack.call('chat_send', { message: 'Go', wait: false });
    await stack.lastMessageReads(id, 'Half');
  }
  const asked = model.chats.length;
  replica.signalGroup('SIGSTOP');
  process.kill(busPid(), 'SIGKILL');
  await stack.launcher.prints(/starting it again/);
  const threads = await eventually(() => stack.call('chat_list', {}));
  await sleep(500);
  replica.signalGroup('SIGCONT');

  for (const chat of model.chats) chat.release();
  for (const { id } of threads) expect((await stack.settled(id)).messages[1]?.content).toBe('Half more');
  expect(model.chats).toHaveLength(asked);
});

test('a message that a frozen router did not take in time is refused, and never stored later', async () => {
  await stack.launch();
  const replica = await addRouter();
  replica.signalGroup('SIGSTOP');
  const sends = Array.from({ length: 16 }, (_, n) => stack.call('chat_send', { message: `m${n}`, wait: false }));
  await sleep(10_500);
  replica.signalGroup('SIGCONT');
  const accepted = (await Promise.allSettled(sends)).flatMap((send) =>
    send.status === 'fulfilled' ? send.value.id : [],
  );
  expect(accepted.length).toBeLessThan(sends.length);
  expect((await stack.call('chat_list', {})).map(({ id }) => id).sort()).toEqual(accepted.sort());
});

test('a router that is frozen is replaced, and on waking cannot write over its successor', async () => {
  const { launcher } = await stack.launch();
  model.willReply({ text: ['Stale', ' answer'], holdAfter: 1 }, { text: ['Fresh answer'] });
  const { id } = await stack.call('chat_send', { message: 'Go', wait: false });
  await stack.lastMessageReads(id, 'Stale');
  const replica = await addRouter();
  process.kill(launcher.pid, 'SIGSTOP');
  await replica.prints(/step ended/);
  model.chats[0]!.release();
  process.kill(launcher.pid, 'SIGCONT');
  for (let ask = 0; ask < 20; ask++)
    expect((await stack.settled(id)).messages[1]).toMatchObject({ content: 'Fresh answer', attempt: 2 });
  expect(launcher.output).not.toContain('step ended');
});

test('a database that is damaged, or from a newer version, is refused by name and left as it is', async () => {
  await (await stack.launch()).cli(['stop']).exited;
  const file = new DatabaseSync(database());
  file.exec('PRAGMA user_version = 999');
  file.close();
  expect(await failure(stack.cli(['start']))).toContain(`${database()} was written by a newer version`);

  for (const damaged of ['not a database '.repeat(100), '']) {
    for (const beside of ['-wal', '-shm']) rmSync(database() + beside, { force: true });
    writeFileSync(database(), damaged);
    expect(await failure(stack.cli(['start']))).toContain(`${database()} cannot be opened`);
    expect(readFileSync(database(), 'utf8')).toBe(damaged);
  }
});

test('damage past the first pages of a database is named by the call that meets it', async () => {
  await (await stack.launch()).call('chat_send', { message: 'Hello' });
  await stack.launcher.end('SIGINT');
  const file = new DatabaseSync(database());
  const { rootpage } = file.prepare("SELECT rootpage FROM sqlite_schema WHERE name = 'Step'").get() as {
    rootpage: number;
  };
  file.close();
  writeFileSync(database(), readFileSync(database()).fill(0xff, (rootpage - 1) * 4096, rootpage * 4096));
  const [thread] = await (await stack.launch()).call('chat_list', {});
  await expect(stack.call('chat_get', { thread_id: thread!.id })).rejects.toThrow(`${database()} cannot be opened`);
});
