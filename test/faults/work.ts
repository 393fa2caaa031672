// What people do while the faults strike. Each is patient with a service that is away or a full disk, and with nothing else.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { limits, MiB, type Operations, type Output } from '@orchestrator/proto';
import { eventually } from '../support/eventually.ts';
import { contentsOf } from '../support/files.ts';
import { aboutRoom, type Errand, stuckAfterMs } from './errand.ts';
import { answerTo, breakages, editedFiles, teamFiles } from './models.ts';

async function ask(errand: Errand, kind: string, pin: string) {
  const message = `${kind}#${errand.id}`;
  const messages = await errand.chat({ message, pin });
  assert.deepEqual(
    messages.map(({ content, error }) => error ?? content),
    [message, answerTo(message)],
  );
  const { local, cloud } = errand.rig.servers;
  const timesAsked = () =>
    [...local.chats, ...cloud.chats].filter(({ body }) => body.messages[0]!.content === message).length;
  const paidFor = timesAsked();
  // A message that was not acknowledged may be stored twice, and answered later.
  if (errand.wasSentOnce)
    errand.lasting.push(() => assert.equal(timesAsked(), paidFor, 'It was asked again after its end.'));
}

const filled = (text: string) => Object.fromEntries(editedFiles.map((path) => [path, text]));

export const work: Record<string, (errand: Errand) => Promise<void>> = {
  'a chat': (errand) => ask(errand, 'chat', 'box'),
  'a chat with a model that drips': (errand) => ask(errand, 'drip', 'cloud'),

  async 'a chat with an engine that is started for it'(errand) {
    const backend_id = errand.rig.engineBackend;
    if (errand.pick % 2) {
      await errand.call('stop_model', { backend_id });
      // A stop that found its service away is stored, and would end the next start.
      await errand.call('list_approvals', { status: 'all' }, (all) =>
        all.every(({ action, outcome }) => action.kind !== 'stop' || outcome),
      );
    }
    await ask(errand, 'engine', backend_id);
  },

  async 'a debate'(errand) {
    const message = `debate#${errand.id}`;
    const last = (await errand.chat({ message, pin: 'debate' })).at(-1)!;
    assert.deepEqual([last.phase, last.error ?? last.content], ['synthesis', answerTo(message)]);
  },

  async 'a local-only chat whose model breaks off, with a cloud as its fallback'(errand) {
    const message = `${breakages[errand.pick % breakages.length]!}#${errand.id} private`;
    const replies = (await errand.chat({ message, pin: 'box', local_only: true })).slice(1);
    assert.deepEqual(
      replies.map(({ status, content }) => [status, content]),
      [['error', answerTo(message.replace(' private', ''))]],
    );
  },

  async 'a model that hangs, and is stopped'(errand) {
    const message = `hang#${errand.id}`;
    const { id, lastRunId } = await errand.call('chat_send', { message, pin: 'box', wait: false });
    // Its one token must be shown without a second to push it out.
    await errand.call('chat_get', { thread_id: id }, ({ messages }) => messages[1]?.content === `${message}.0 `);
    await sleep(errand.pick % 1000);
    await errand.call('cancel_run', { run_id: lastRunId });
    assert.equal((await errand.settled(id)).messages.at(-1)!.finishReason, 'stopped');
  },

  async 'a model that never ends'(errand) {
    const message = `endless#${errand.id}`;
    const { id: thread_id, lastRunId } = await errand.call('chat_send', { message, pin: 'cloud', wait: false });
    await errand.call('list_runs', { limit: 200, status: 'error' }, (runs) => runs.some(({ id }) => id === lastRunId));
    assert.match((await errand.settled(thread_id)).messages.at(-1)!.error!, /passed the limit of 4 MiB/);
    await errand.call('chat_delete', { thread_id }).catch((error: unknown) => {
      // The first try was carried out, and its answer lost.
      assert.match(String(error), /There is no/);
    });
  },

  async 'a message over the limit'(errand) {
    await sleep(errand.pick);
    const message = 'x'.repeat(limits.messageBytes + 1);
    await assert.rejects(errand.call('chat_send', { message, pin: 'box' }), /4 MiB/);
  },

  async 'an edit, approved or rejected'(errand) {
    const cwd = await errand.folder(filled('end\n'));
    const { id } = await errand.call(
      'chat_send',
      { message: `edit#${errand.id}`, pin: 'box', cwd, wait: false },
      // Without fs-writer, the chat says that it goes on without files.
      ({ messages }) => !messages.at(-1)!.routeReason?.includes('had no files'),
    );
    const { pendingApproval, messages } = await errand.settled(id);
    assert.ok(pendingApproval, `Nothing waits after ${JSON.stringify(messages)}`);
    assert.deepEqual(contentsOf(cwd), filled('end\n'));
    const approves = errand.pick % 4 > 0;
    await errand.decide(pendingApproval.id, approves ? 'approve' : 'reject');
    await errand.holds(() => assert.deepEqual(contentsOf(cwd), filled(approves ? 'new\nend\n' : 'end\n')));
  },

  async 'a team run'(errand) {
    const cwd = await errand.folder({});
    const { id } = await errand.call('run_team', { goal: 'Build it', cwd, test_command: '', wait: false });
    const run = await errand.call('get_run', { run_id: id }, ({ status }) => !['queued', 'running'].includes(status));
    assert.deepEqual([run.status, run.approvalIds?.length, contentsOf(cwd)], ['finished', 1, {}], JSON.stringify(run));
    await errand.decide(run.approvalIds![0]!, 'approve');
    await errand.holds(() => assert.deepEqual(contentsOf(cwd), teamFiles));
  },

  async 'a download'(errand) {
    const [model_id, weights] = [`org/model-${errand.id}`, randomBytes(MiB)];
    errand.rig.servers.hub.addRepo(model_id, {
      'config.json': '{"model_type": "llama"}',
      'model.safetensors': weights,
    });
    const ours = (all: Output<Operations['list_downloads']>) => all.find(({ modelId }) => modelId === model_id);
    const fetchIt = async () => {
      await errand.call('download_local_model', { model_id });
      const hasEnded = (status = 'queued') => !['queued', 'running'].includes(status);
      return ours(await errand.call('list_downloads', {}, (all) => hasEnded(ours(all)?.status)))!;
    };
    let download = await fetchIt();
    while (aboutRoom.test(download.error ?? '')) download = await fetchIt();
    assert.equal(download.status, 'done', JSON.stringify(download));
    await errand.holds(() => assert.ok(readFileSync(join(download.dest, 'model.safetensors')).equals(weights)));
  },

  async 'clients that never read, and then vanish'({ rig: { stack, servers }, id, pick }) {
    const mark = `${pick % 4 ? 'vanish' : 'endless'}#${id}`;
    const body = JSON.stringify({ model: 'box', stream: true, messages: [{ role: 'user', content: mark }] });
    const head = `HTTP/1.1\r\nhost: 127.0.0.1:${stack.port}\r\nauthorization: Bearer ${stack.token}\r\n`;
    const sockets = [
      `GET /api/events ${head}\r\n`,
      `POST /v1/chat/completions ${head}content-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n${body}`,
    ].map((request) => {
      const socket = connect(stack.port, '127.0.0.1').on('error', () => undefined);
      socket.write(request);
      return socket;
    });
    await sleep(300 + (pick % 1500));
    for (const socket of sockets) socket.resetAndDestroy();
    const stillAsked = () =>
      servers.local.chats.filter((chat) => chat.body.messages[0]!.content === mark && !chat.hungUp);
    await eventually(() => assert.equal(stillAsked().length, 0), stuckAfterMs);
  },
};
