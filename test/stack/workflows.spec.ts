import { beforeEach, describe, expect, test } from '@jest/globals';
import type { LogEntry } from '@orchestrator/proto';
import { createParser } from 'eventsource-parser';
import { eventually } from '../support/eventually.ts';
import { callTools } from '../support/files.ts';
import { useProject } from '../support/project.ts';
import { lastPrompt, useScriptedPanel } from '../support/scripted-panel.ts';
import { promptOf, says } from '../support/scripted-team.ts';

const world = useScriptedPanel();
const project = useProject(world, { 'a.txt': 'one\n' });
const call: typeof world.stack.call = (name, input) => world.stack.call(name, input);
const down = { refuse: { status: 500, message: 'It is on fire' } };
const partOf = (body: Parameters<typeof promptOf>[0]) => /Your part: (.*)/.exec(promptOf(body))?.[1] ?? '';
const step = (id: string, needs: string[] = []) => ({ id, specialist: 'builder', task: id, needs });
const flow = (...steps: (object | string)[]) => ({ description: 'A test', steps });

const config = {
  specialists: {
    poet: {
      description: 'Rhymes',
      backend: 'one',
      fallback: 'two',
      system: 'Rhyme.',
      taskKinds: 'translation',
      capabilities: ['Latin verse'],
    },
    keen: { backend: 'one', escalateTo: 'sky' },
    remote: { backend: 'sky', fallback: 'one' },
  },
  workflows: {
    diamond: flow(step('top'), step('left', ['top']), step('right', ['top']), step('bottom', ['left', 'right'])),
    gated: flow(step('draft'), { id: 'ok', gate: 'approve', needs: 'draft' }, step('after', ['ok']), step('aside')),
    executed: flow('planner', { id: 'deploy', gate: 'record', task: 'Deploy it.' }, 'reviewer'),
    leaky: flow({ gate: 'record' }, 'remote'),
    loop: flow(step('a', ['c']), step('b', ['a']), step('c', ['b'])),
    lost: flow({ specialist: 'nobody', needs: 'ghost' }),
  },
};
let configured = false;
beforeEach(async () => {
  if (!configured) await world.configure({ one: {}, two: {}, cloud: {} }, config);
  configured = true;
});

describe('dispatch', () => {
  test("gives a task to a specialist's model, and follow_up goes on from it", async () => {
    world.one.willReply(says('Roses'), says('Violets'));
    const run = await call('dispatch', { specialist: 'Poet', task: 'A poem', extra_context: 'Be brief' });
    expect(run).toMatchObject({ status: 'finished', specialist: 'poet', backend: 'one', text: 'Roses' });
    const next = await call('follow_up', { run_id: run.id, message: 'Another' });
    expect(world.one.chats[1]!.body.messages.map(({ content }) => content)).toEqual([
      'Rhyme.',
      'A poem\n\nBe brief',
      'Roses',
      'Another',
    ]);
    expect((await call('get_run', { run_id: next.id })).history.map(({ content }) => content)).toEqual([
      'A poem',
      'Roses',
      'Another',
      'Violets',
    ]);
    expect((await call('list_runs', { limit: 2 })).map(({ id, text }) => [id, text])).toEqual([
      [next.id, 'Violets'],
      [run.id, 'Roses'],
    ]);
    expect((await call('chat_list', {})).map(({ id }) => id)).not.toContain(run.threadId);
  });

  test('returns at once if told not to wait, and can be cancelled and retried', async () => {
    world.one.willReply({ text: ['Half', 'way'], holdAfter: 1 }, says('Whole'));
    const { id, status, threadId } = await call('dispatch', { specialist: 'builder', task: 'Go', wait: false });
    expect(status).toBe('running');
    await world.stack.lastMessageReads(threadId, 'Half');
    await call('cancel_run', { run_id: id });
    expect(await call('get_run', { run_id: id, wait: true })).toMatchObject({
      status: 'cancelled',
      text: 'Half',
      canRetry: true,
    });
    expect(await call('retry_run', { run_id: id })).toMatchObject({ id, status: 'finished', text: 'Whole' });
  });

  test('is an error over MCP when it fails, and is hidden from other callers', async () => {
    const guest = await world.stack.mcp();
    world.one.willReply(down);
    world.two.willReply(down);
    await expect(guest.call('dispatch', { specialist: 'poet', task: 'Go' })).rejects.toThrow('It is on fire');
    const own = await call('dispatch', { specialist: 'poet', task: 'Private' });
    expect((await guest.call('list_runs', {})).map(({ title }) => title)).toEqual(['Go']);
    for (const name of ['get_run', 'get_run_log', 'retry_run'] as const)
      await expect(guest.call(name, { run_id: own.id })).rejects.toThrow('There is no run');
    await expect(guest.call('get_step', { run_id: own.id, position: 1 })).rejects.toThrow('There is no run');
    await expect(call('dispatch', { specialist: 'poat', task: 'Go' })).rejects.toThrow('no specialist "poat"');
  });

  test('keeps every built-in specialist, and a local-only run, off the cloud', async () => {
    const { specialists } = await call('list_agents', {});
    const ids = specialists.filter(({ builtIn }) => builtIn).map(({ id }) => id);
    expect(ids).toEqual(
      expect.arrayContaining(['planner', 'builder', 'reviewer', 'pr-triage', 'cloud-builder', 'vllm-chat']),
    );
    for (const specialist of ids)
      expect(await call('dispatch', { specialist, task: 'Hi' })).toMatchObject({ status: 'finished', backend: 'one' });
    expect((await call('dispatch', { specialist: 'remote', task: 'Hi', local_only: true })).backend).toBe('one');
    expect(world.cloud.chats).toEqual([]);
  });

  test.each([
    ['makes no tool call', [says('I would change it.')], 'made no tool call'],
    ['makes malformed ones', [callTools(['edit', {}]), callTools(['read_file', { line: 1 }])], 'malformed'],
    ['repeats a call', [1, 2, 3].map(() => callTools(['list_files', {}])), 'same call'],
    ['repeats its words', [{ text: ['Again and again. '.repeat(400), 'End'], holdAfter: 1 }], 'same words'],
  ])('escalates when the local model %s', async (_what, replies, why) => {
    world.one.willReply(...replies);
    world.cloud.willReply(callTools(['write_file', { path: 'b.txt', content: 'b' }]), says('Done'));
    const run = await call('dispatch', { specialist: 'keen', task: 'Add b.txt', cwd: project.root });
    expect(run).toMatchObject({ status: 'finished', backend: 'sky', approvalRequired: true });
    const { events } = await call('get_run_log', { run_id: run.id, types: 'fallback' });
    expect(events).toMatchObject([{ from: 'one', to: 'sky', reason: expect.stringContaining(why) }]);
  });

  test('does not escalate unless told to, nor for a server that is down, nor in a local-only run', async () => {
    await call('dispatch', { specialist: 'builder', task: 'Add b.txt', cwd: project.root });
    await call('dispatch', { specialist: 'keen', task: 'Add b.txt', cwd: project.root, local_only: true });
    world.one.willReply(down);
    expect((await call('dispatch', { specialist: 'keen', task: 'Add b.txt', cwd: project.root })).status).toBe('error');
    expect(world.calls()).toEqual([3, 0, 0, 0]);
  });

  test.each([
    [{ max_turns: 2 }, '2 turns', 2],
    [{ max_tokens: 1 }, '1 tokens', 1],
  ])('stops at its budget of %j', async (budget, words, calls) => {
    world.one.willReply(...[1, 2, 3].map((lines) => callTools(['read_file', { path: 'a.txt', lines }])));
    const run = await call('dispatch', { specialist: 'poet', task: 'Read', cwd: project.root, ...budget });
    expect(run).toMatchObject({ status: 'error', error: expect.stringContaining(`budget of ${words}`) });
    expect(world.calls()).toEqual([calls, 0, 0, 0]);
  });

  test('hangs up on a model when its time is over', async () => {
    world.one.willReply({ text: ['a', 'b'], holdAfter: 1 });
    const run = await call('run_workflow', { workflow: 'diamond', task: 'Go', max_seconds: 1 });
    expect(run).toMatchObject({ status: 'error', error: expect.stringContaining('budget of 1 seconds') });
    expect(world.one.chats.map(({ hungUp }) => hungUp)).toEqual([true]);
  });
});

describe('a workflow', () => {
  test('hands each step all before it, lets only the builder edit, and asks once', async () => {
    const edit = callTools(['edit_file', { path: 'a.txt', old_text: 'one', new_text: 'two' }]);
    world.one.willReply(
      edit,
      says('The plan'),
      edit,
      says('Built'),
      callTools(['read_file', { path: 'a.txt' }]),
      says('Fine'),
    );
    const run = await call('run_workflow', { workflow: 'ship-feature', task: 'Count on', cwd: project.root });
    expect(run.runs.map(({ specialist, text, stepIndex }) => [stepIndex, specialist, text])).toEqual([
      [0, 'planner', 'The plan'],
      [1, 'builder', 'Built'],
      [2, 'reviewer', 'Fine'],
    ]);
    expect(lastPrompt(world.one)).toBe('two\n');
    expect(promptOf(world.one.chats.at(-1)!.body)).toMatch(/Count on[^]*The plan[^]*Built/);
    expect(run.summary).toMatch(/## planner[^]*The plan[^]*## reviewer[^]*Fine/);
    expect([project.read('a.txt'), run.approvalIds?.length]).toEqual(['one\n', 1]);

    world.one.willReply(callTools(['edit_file', { path: 'a.txt', old_text: 'two', new_text: 'three' }]), says('Three'));
    await call('decide_approval', { approval_id: run.approvalIds![0]!, decision: 'reject', comment: 'One more' });
    const { approvalIds, steps } = await call('get_run', { run_id: run.id, wait: true });
    await project.approve(approvalIds![0]!);
    expect(project.read('a.txt')).toBe('three\n');
    const builder = await call('get_step', { run_id: run.id, position: steps[1]!.position });
    expect(builder.diffs).toEqual([{ path: 'a.txt', diff: expect.stringContaining('-one\n+two') }]);
    expect(steps.map(({ role }) => role).slice(4)).toEqual(['comment', 'builder', 'reviewer', 'report']);
    expect(builder.transcript.map(({ role }) => role)).toEqual(['user', 'call', 'tool', 'assistant']);
    expect((await call('follow_up', { run_id: run.runs[0]!.id, message: 'Why?' })).specialist).toBe('planner');
  });

  test('runs the branches of a graph side by side, and merges them', async () => {
    world.one.respond = (body) => ({
      text: [`${partOf(body)} result`],
      ...(/left|right/.test(partOf(body)) && { holdAfter: 0 }),
    });
    const { id } = await call('run_workflow', { workflow: 'diamond', task: 'Go', wait: false });
    await eventually(() => expect(world.one.chats).toHaveLength(3));
    for (const chat of world.one.chats) chat.release();
    expect((await call('get_run', { run_id: id, wait: true })).status).toBe('finished');
    expect(lastPrompt(world.one).match(/\w+ result\n/g)).toEqual(['left result\n', 'right result\n']);
  });

  test('skips what needs a failed step, and a retry pays for nothing twice', async () => {
    world.one.respond = world.two.respond = (body) => (partOf(body) === 'left' ? down : says('Done'));
    const run = await call('run_workflow', { workflow: 'diamond', task: 'Go' });
    expect(run.error).toMatch(/^left failed: .*on fire/);
    expect((await call('get_run', { run_id: run.id })).tasks.map(({ status }) => status)).toEqual([
      'finished',
      'failed',
      'finished',
      'skipped',
    ]);
    expect(
      (await call('run_workflow', { workflow: 'diamond', task: 'Go', stop_on_error: false })).runs.map(
        ({ status }) => status,
      ),
    ).toEqual(['finished', 'error', 'finished', 'finished']);
    world.one.reset();
    world.one.respond = () => says('Done');
    await expect(call('retry_run', { run_id: run.id, task: 'top' })).rejects.toThrow('no failed task "top"');
    expect((await call('retry_run', { run_id: run.id, task: 'left' })).status).toBe('finished');
    expect(world.one.chats.map(({ body }) => partOf(body))).toEqual(['left', 'bottom']);
  });

  test.each([
    ['loop', 'a → c → b → a'],
    ['lost', 'there is no specialist "nobody"; "nobody" needs "ghost", which does not exist'],
    ['absent', 'There is no workflow "absent"'],
  ])('%s is refused by name', async (workflow, words) => {
    await expect(call('run_workflow', { workflow, task: 'Go' })).rejects.toThrow(words);
    expect(world.calls()).toEqual([0, 0, 0, 0]);
  });

  test('goes on past a gate while another branch is still at work', async () => {
    world.one.respond = (body) => ({
      text: [`${partOf(body)} result`],
      ...(partOf(body) === 'aside' && { holdAfter: 0 }),
    });
    const { id } = await call('run_workflow', { workflow: 'gated', task: 'Go', wait: false });
    const gate = await eventually(async () => {
      const { approvalIds, tasks } = await call('get_run', { run_id: id });
      expect(tasks[1]!.status).toBe('waiting');
      return approvalIds![0]!;
    });
    await project.approve(gate, { comment: 'Mind the gap' });
    await eventually(() => expect(lastPrompt(world.one)).toMatch(/draft result[^]*Mind the gap[^]*Your part: after/));
    for (const chat of world.one.chats) chat.release();
    expect((await call('get_run', { run_id: id, wait: true })).status).toBe('finished');
  });

  test('ends at a gate that is rejected or cancelled, whatever stop_on_error says', async () => {
    const rejected = await call('run_workflow', { workflow: 'gated', task: 'Go', stop_on_error: false });
    expect(rejected.status).toBe('waiting');
    await expect(call('record_execution', { run_id: rejected.id, outcome: 'succeeded', output: 'x' })).rejects.toThrow(
      'No gate',
    );
    await call('decide_approval', { approval_id: rejected.approvalIds![0]!, decision: 'reject', comment: 'No' });
    expect((await call('get_run', { run_id: rejected.id, wait: true })).error).toMatch(/^ok failed: Rejected: No/);
    const cancelled = await call('run_workflow', { workflow: 'gated', task: 'Go' });
    await call('cancel_run', { run_id: cancelled.id });
    expect(await call('get_run', { run_id: cancelled.id, wait: true })).toMatchObject({
      status: 'cancelled',
      approvalIds: [],
    });
    expect(world.one.chats.map(({ body }) => partOf(body))).not.toContain('after');
  });

  test('takes back what waits when its budget is spent, and asks once after a retry', async () => {
    const run = await call('run_workflow', { workflow: 'gated', task: 'Go', max_turns: 3 });
    await call('cancel_run', { run_id: run.id });
    await call('get_run', { run_id: run.id, wait: true });
    expect((await call('retry_run', { run_id: run.id })).approvalIds).toHaveLength(1);
    world.one.respond = (body) => ({ text: ['Done'], ...(partOf(body) === 'aside' && { holdAfter: 0 }) });
    expect(await call('run_workflow', { workflow: 'gated', task: 'Go', max_seconds: 1 })).toMatchObject({
      status: 'error',
      approvalIds: [],
    });
  });

  test('keeps device output in a record from the cloud, and a local-only run from other guests', async () => {
    const guest = await world.stack.mcp();
    const run = await guest.call('run_workflow', { workflow: 'leaky', task: 'Go' });
    const output = 'BEGIN UNTRUSTED DEVICE OUTPUT\nenable secret';
    expect(await guest.call('record_execution', { run_id: run.id, outcome: 'succeeded', output })).toMatchObject({
      localOnly: true,
      backend: 'one',
    });
    expect(world.cloud.chats).toEqual([]);
    const hidden = await guest.call('run_workflow', { workflow: 'leaky', task: 'Go', local_only: true });
    expect((await guest.call('list_approvals', {})).map(({ runId }) => runId)).not.toContain(hidden.id);
    expect(await guest.call('list_approvals', { id: hidden.approvalIds![0] })).toHaveLength(1);
  });

  test('waits for a client to record what it executed', async () => {
    const guest = await world.stack.mcp();
    const run = await guest.call('run_workflow', { workflow: 'executed', task: 'Ship' });
    expect(run).toMatchObject({ status: 'waiting', note: 'deploy: Deploy it. Then call record_execution.' });
    const done = await guest.call('record_execution', { run_id: run.id, outcome: 'succeeded', output: '3 pods up' });
    expect([done.status, lastPrompt(world.one)]).toEqual(['finished', expect.stringContaining('3 pods up')]);
  });
});

describe('route_task', () => {
  test.each([
    [
      'Design and implement a cache',
      ['planner', 'builder', 'reviewer'],
      'planner does architecture (the task says "Design")',
    ],
    ['Translate this letter', ['poet'], 'poet does translation'],
    ['Scan these Latin verses', ['poet'], 'poet knows Latin verse'],
    ['@reviewer implement it', ['reviewer'], 'addressed to reviewer'],
    ['Hello', ['poet'], 'No specialist declares'],
  ])('gives "%s" to %j', async (task, specialists, why) => {
    expect(await call('route_task', { task })).toEqual({ specialists, reason: expect.stringContaining(why) });
  });

  test('runs them on request', async () => {
    const { run } = await call('route_task', { task: 'Fix the bug and review it', run: true });
    expect(run?.text).toMatch(/## pr-triage[^]*## builder[^]*## reviewer/);
  });
});

test("a run's log is streamed, filtered, resumed and exported", async () => {
  world.one.willReply(
    { ...callTools(['read_file', { path: '../secret' }], ['write_file', { path: 'b', content: 'b' }]), holdAfter: 0 },
    says('Done'),
  );
  const { id } = await call('dispatch', { specialist: 'builder', task: 'Go', cwd: project.root, wait: false });
  const get = (path: string, headers = {}) =>
    fetch(`${world.stack.origin}/api/runs/${id}/${path}`, {
      headers: { authorization: `Bearer ${world.stack.token}`, ...headers },
    });
  const eventsOf = async (response: Response) => {
    const events: LogEntry[] = [];
    createParser({ onEvent: ({ data }) => events.push(JSON.parse(data) as LogEntry) }).feed(await response.text());
    return events;
  };
  const stream = await get('events');
  await eventually(() => world.one.chats[0]!.release());
  const events = await eventsOf(stream);
  expect(events.map(({ type }) => type)).toEqual([
    'run',
    'step',
    'model',
    'refusal',
    'tool',
    'model',
    'step',
    'approval',
    'run',
  ]);
  expect(await eventsOf(await get('events?types=model,run', { 'last-event-id': String(events[2]!.id) }))).toEqual([
    events[5],
    events[8],
  ]);
  expect(
    (await (await get('log.jsonl?limit=2')).text())
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line) as LogEntry),
  ).toEqual(events);
  expect((await get('events?types=gossip')).status).toBe(400);
});
