import { EventEmitter, once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { type ServiceName, serviceNames } from '@orchestrator/proto';
import { stringify } from 'yaml';
import { draws } from '../support/draws.ts';
import { eventually } from '../support/eventually.ts';
import { callTools, contentsOf, writeFiles } from '../support/files.ts';
import type { Program } from '../support/program.ts';
import { type ReceivedChat, type Script, ScriptedModel } from '../support/scripted-model.ts';
import { oneBackend } from '../support/one-backend.ts';
import { jobOf, promptOf, says, scriptedTeam } from '../support/scripted-team.ts';
import { launchApart } from '../support/services-apart.ts';
import { scratchFolder, Stack } from '../support/stack.ts';

let model: ScriptedModel;
let stack: Stack;
let root: string;
const cleanUps: (() => unknown)[] = [];
beforeEach(async () => {
  model = await ScriptedModel.start();
  stack = await Stack.prepare(oneBackend(model));
  root = scratchFolder('project');
});
afterEach(async () => {
  await Promise.all([...cleanUps.splice(0).map((cleanUp) => cleanUp()), stack.dispose(), model.stop()]);
  rmSync(root, { recursive: true });
});

const approve = (approval_id: string) =>
  stack.call('decide_approval', { approval_id, decision: 'approve', confirm_unsandboxed: true });
const waitFor = (run_id: string) => eventually(() => stack.call('get_run', { run_id, wait: true }));

function stored<Row>(sql: string) {
  const file = new DatabaseSync(join(stack.stateDir, 'services/router/router.db'), { timeout: 5000 });
  try {
    return file.prepare(sql).all() as Row[];
  } finally {
    file.close();
  }
}

interface Victim {
  kill(): Promise<unknown>;
  revive(): Promise<unknown>;
}

async function wholeStack(): Promise<Victim> {
  await stack.launch();
  return { kill: () => stack.launcher.end(), revive: () => stack.launch() };
}

/** Each service in a process of its own, on the bus that a killed launcher leaves. The router with the run is killed. */
async function routerAlone(replicas: number): Promise<Victim> {
  const start = await launchApart(stack, (step) => cleanUps.push(step));
  const byReplica = new Map<string, Program>();
  const run = async (service: ServiceName) => {
    const { replica, program } = await start(service);
    byReplica.set(replica, program);
  };
  await Promise.all([...serviceNames, ...Array<ServiceName>(replicas - 1).fill('router')].map(run));
  return {
    kill: () => byReplica.get(stored<{ holder: string }>('SELECT holder FROM Run')[0]!.holder)!.end(),
    revive: () => run('router'),
  };
}

const tasks = Array.from({ length: 10 }, (_, n) => ({
  id: `t${n}`,
  files: [`t${n}.js`],
  needs: n < 4 ? [] : [`t${n - 4}`, `t${n - 3}`],
}));
const reworked = ['t1', 't4', 't8'];
/** The plan, four for each task, and three for each rework. */
const modelTurns = 1 + 4 * tasks.length + 3 * reworked.length;

const isSecondRound = (body: ReceivedChat['body']) => /has not passed|Your last review found/.test(promptOf(body));
const turnOf = (body: ReceivedChat['body']) => body.messages.filter(({ role }) => role === 'assistant').length;
const nameOf = ({ body }: ReceivedChat) => `${jobOf(body)}, round ${Number(isSecondRound(body))}, turn ${turnOf(body)}`;

/** Goes by the request alone, so that a turn which is asked again gets the same answer. An edit made twice would show. */
function answer(body: ReceivedChat['body']): Script {
  const [job, task = ''] = jobOf(body).split(' ');
  const again = isSecondRound(body);
  if (job !== 'code')
    return scriptedTeam({ tasks, review: () => (reworked.includes(task) && !again ? 'Wrong.' : undefined) })(body);
  const path = `${task}.js`;
  const insert = (line: string) => callTools(['edit_file', { path, old_text: 'end', new_text: `${line}\nend` }]);
  const turns = again ? [insert('mended')] : [callTools(['write_file', { path, content: 'end\n' }]), insert(task)];
  return turns[turnOf(body)] ?? says('Done.');
}

const committed = () => ({
  steps: stored<{ position: number }>("SELECT * FROM Step WHERE status != 'open'"),
  exchanges: stored<{ body: string }>('SELECT * FROM Exchange'),
});

test.each([
  { victim: 'the router', start: () => routerAlone(1), seed: 1, kills: 3 },
  { victim: 'everything', start: wholeStack, seed: 2, kills: 2 },
])(
  'SIGKILL of $victim at random points of a 41-step run: it finishes, and nothing committed is asked again (seed $seed)',
  async ({ start, seed, kills }) => {
    const victim = await start();
    await eventually(() => stack.call('add_allowed_dir', { path: root }));
    const pauses = draws(seed, 1000, 1, 30);
    const requests = new EventEmitter();
    // Each reply says which request it answers, so the store tells which were committed.
    model.respond = (body) => {
      const { text = [], ...script } = answer(body);
      const index = model.chats.length - 1;
      requests.emit('request');
      return { ...script, text: [`Reply ${index}. `, ...text], paceMs: pauses[index] };
    };
    const { id } = await stack.call('run_team', { goal: 'Build it', cwd: root, test_command: '', wait: false });

    const atKills = [];
    const turnsAsked = () => new Set(model.chats.map(nameOf)).size;
    const points = draws(seed, kills, 1, modelTurns - 10).sort((a, b) => a - b);
    for (const [n, point] of points.entries()) {
      do await once(requests, 'request');
      while (turnsAsked() < point);
      await sleep(pauses.at(-n));
      await victim.kill();
      atKills.push(committed());
      expect(stored('SELECT status FROM Run')).toEqual([{ status: 'running' }]);
      await victim.revive();
    }
    const run = await waitFor(id);
    expect([run.status, run.steps.length, turnsAsked()]).toEqual(['finished', 41, modelTurns]);

    const atEnd = committed();
    for (const { steps, exchanges } of atKills) {
      expect(atEnd.steps).toEqual(expect.arrayContaining(steps));
      expect(atEnd.exchanges).toEqual(expect.arrayContaining(exchanges));
    }
    const names = model.chats.map(nameOf);
    const kept = atEnd.exchanges.flatMap(({ body }) => /"Reply (\d+)\./.exec(body)?.[1] ?? []).map(Number);
    expect(kept).toHaveLength(modelTurns);
    expect(kept.filter((index) => names.lastIndexOf(names[index]!) > index).map((index) => names[index])).toEqual([]);

    const { events } = await stack.call('get_run_log', { run_id: id });
    expect(stored('SELECT attempt FROM Run')).toEqual([{ attempt: kills + 1 }]);
    const ends = events.flatMap((event) => (event.type === 'step' && event.status !== 'running' ? event.position : []));
    expect(ends.sort((a, b) => a - b)).toEqual(run.steps.map(({ position }) => position));
    expect(events.filter(({ type }) => type === 'model')).toHaveLength(modelTurns);
    expect(events.flatMap((event) => (event.type === 'tool' ? event.status : []))).toEqual(
      Array(2 * tasks.length + reworked.length).fill('done'),
    );

    expect([contentsOf(root), run.approvalIds!.length]).toEqual([{}, 1]);
    await approve(run.approvalIds![0]!);
    expect(contentsOf(root)).toEqual(
      Object.fromEntries(
        tasks.map(({ id: task }) => [`${task}.js`, `${task}\n${reworked.includes(task) ? 'mended\n' : ''}end\n`]),
      ),
    );
  },
);

/** A stack with a gated workflow, and a specialist whose tool server counts its calls. */
async function startWithToolServer() {
  const post = { sent: 0, answers: true };
  const server = createServer((request, response) => {
    const tools = new McpServer({ name: 'post', version: '1' });
    tools.registerTool('send', {}, async () => {
      post.sent++;
      if (!post.answers) await once(response, 'close');
      return { content: [{ type: 'text', text: `Sent ${post.sent}` }] };
    });
    const transport = new StreamableHTTPServerTransport({});
    void tools.connect(transport).then(() => transport.handleRequest(request, response));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanUps.push(() => server.close().closeAllConnections());
  stack.writeConfig(
    stringify({
      ...oneBackend(model),
      toolServers: { post: { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp` } },
      specialists: { clerk: { tools: 'post' } },
      workflows: { gated: { description: 'Gated', steps: ['planner', { gate: 'approve' }, 'reviewer'] } },
    }),
  );
  await stack.launch();
  return post;
}

function askToSend() {
  model.willReply(callTools(['post__send', {}]));
  return stack.call('dispatch', { specialist: 'clerk', task: 'Send it' });
}

async function restart() {
  await stack.launcher.end();
  await stack.launch();
}

test('a gate, a test command and a tool call that wait across a SIGKILL go on at Approve', async () => {
  const post = await startWithToolServer();
  await stack.call('add_allowed_dir', { path: root });
  writeFiles(root, { 'package.json': '{"scripts": {"test": "cat a.js"}}' });
  model.respond = scriptedTeam({ tasks: [{ id: 'a', files: ['a.js'] }] });
  const runs = [
    await stack.call('run_team', { goal: 'Build it', cwd: root }),
    await stack.call('run_workflow', { workflow: 'gated', task: 'Go' }),
    await askToSend(),
  ];
  expect(runs.map(({ status }) => status)).toEqual(['waiting', 'waiting', 'waiting']);
  model.reset();

  await restart();
  expect([post.sent, model.chats]).toEqual([0, []]);
  const texts = [];
  for (const { id, approvalIds } of runs) {
    expect(await waitFor(id)).toMatchObject({ status: 'waiting', approvalIds });
    await approve(approvalIds![0]!);
    const { status, text } = await waitFor(id);
    texts.push(`${status}: ${text}`);
  }
  expect(texts).toEqual([
    expect.stringMatching(/^finished: 1 of 1 tasks finished\. The tests pass \(npm test\)/),
    expect.stringMatching(/^finished: ## planner[^]*## reviewer/),
    'finished: You said: Sent 1',
  ]);
  expect([post.sent, model.chats.length]).toEqual([1, 2]);
});

test('a tool call that a SIGKILL cuts off is put to the user, and repeated only at a second Approve', async () => {
  const post = await startWithToolServer();
  post.answers = false;
  const { id, approvalIds: first } = await askToSend();
  await approve(first![0]!);
  await eventually(() => expect(post.sent).toBe(1));

  post.answers = true;
  await restart();
  const { status, approvalIds } = await waitFor(id);
  const [approval] = await stack.call('list_approvals', { id: approvalIds![0] });
  expect([status, post.sent, model.chats.length]).toEqual(['waiting', 1, 1]);
  expect(approval!.warning).toContain('how it ended is not known');

  await approve(approval!.id);
  expect(await waitFor(id)).toMatchObject({ status: 'finished', text: 'You said: Sent 2' });
});

test('a reply that needs a service which has died says so, and goes on when it is back', async () => {
  const start = await launchApart(stack, (step) => cleanUps.push(step));
  const running = await Promise.all(serviceNames.map(start));
  await stack.call('add_allowed_dir', { path: root });
  model.willReply({ ...callTools(['write_file', { path: 'a.txt', content: 'a' }]), holdAfter: 0 }, says('Done.'));
  const { id } = await stack.call('chat_send', { message: 'Go', cwd: root, wait: false });
  const reader = await stack.follow(id);
  await eventually(() => expect(model.chats).toHaveLength(1));

  await running[serviceNames.indexOf('fs-writer')]!.program.end();
  model.chats[0]!.release();
  await eventually(() => expect(reader.view.thread?.messages[1]?.thinkingPhase).toBe('restart'));
  await start('fs-writer');
  expect((await stack.settled(id)).pendingApproval?.files).toEqual(['a.txt']);
  expect(model.chats).toHaveLength(2);
});
