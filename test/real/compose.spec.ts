import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import type { Doors } from '../support/doors.ts';
import { eventually } from '../support/eventually.ts';
import { callTools } from '../support/files.ts';
import { Program } from '../support/program.ts';
import { ScriptedModel } from '../support/scripted-model.ts';
import { oneBackend } from '../support/one-backend.ts';
import { repository, Stack } from '../support/stack.ts';
import { isAlive, reaches } from '../support/workstation.ts';
import { composeUp, startComposeHost, user } from './support/compose-stack.ts';
import { describeWith } from './support/describe-with.ts';
import type { DockerEngine } from './support/docker-engine.ts';

import { recital, writeRecitingModel } from './support/reciting-model.ts';

const project = 'orchestrator-test';
const containers = ['nats', 'gateway', 'router', 'engine-manager', 'model-downloader', 'fs-writer'];

describeWith(['root', 'dockerd', 'docker', 'docker-compose', 'llama-server'], 'docker compose up', () => {
  let engine: DockerEngine;
  let model: ScriptedModel;
  let home: string;
  let env: Record<string, string>;
  let stack: Doors;
  let compose: (...args: string[]) => Promise<string>;
  const teardown = new AsyncDisposableStack();

  const inspect = (name: string, format: string) => engine.docker('inspect', '--format', format, `${project}-${name}`);
  const serving = () =>
    eventually(async () => expect((await fetch(`${stack.origin}/health`)).status).toBe(200), 40_000);

  beforeAll(async () => {
    model = teardown.adopt(await ScriptedModel.start(), (started) => started.stop());
    ({ engine, home, env, stack, compose } = await composeUp(
      await startComposeHost(teardown),
      project,
      oneBackend(model),
    ));
  }, 600_000);

  beforeEach(() => model.reset());

  afterAll(() => teardown.disposeAsync());

  test('every container is healthy, and runs as the owner of the checkout without capabilities', async () => {
    for (const name of containers) {
      const settings = await inspect(
        `${name}-1`,
        '{{.State.Health.Status}} {{.HostConfig.ReadonlyRootfs}} {{.HostConfig.RestartPolicy.Name}}',
      );
      expect([name, settings]).toEqual([name, 'healthy true unless-stopped']);
      const status = readFileSync(`/proc/${await inspect(`${name}-1`, '{{.State.Pid}}')}/status`, 'utf8');
      expect(status).toMatch(new RegExp(`^Uid:(\\s+${user}){4}$`, 'm'));
      expect(status).toMatch(/^CapPrm:\s+0+$/m);
    }
    for (const path of [
      '.orchestrator/gui.secret',
      '.orchestrator/services/router/router.db',
      '.config',
      '.config/agent-orchestrator/mcp.url',
      'workspace',
    ]) {
      expect([path, statSync(join(home, path)).uid]).toEqual([path, user]);
    }
  });

  test('each service does its job, and sees only its own folders', async () => {
    writeFileSync(join(home, '.orchestrator', 'models', 'tiny-Q8_0.gguf'), 'GGUF');
    writeFileSync(join(home, 'workspace', 'notes.txt'), 'private');
    const guest = await stack.mcp();
    expect((await guest.call('chat_send', { message: 'hello' })).messages.at(-1)?.content).toBe('You said: hello');
    expect((await stack.call('list_local_models', {})).models[0]?.dest).toBe(
      join(home, '.orchestrator/models/tiny-Q8_0.gguf'),
    );
    expect((await stack.call('list_allowed_dirs', {})).allowedDirectories).toEqual([join(home, 'workspace')]);
    expect((await stack.call('list_hardware', {})).intelDocker.daemon).toBe('ok');

    const sees = async (name: string, path: string) =>
      existsSync(`/proc/${await inspect(`${name}-1`, '{{.State.Pid}}')}/root${path}`);
    expect(await sees('fs-writer', join(home, 'workspace/notes.txt'))).toBe(true);
    expect(await sees('gateway', '/checkout/workspace/notes.txt')).toBe(false);
    expect(await sees('fs-writer', '/state/gui.secret')).toBe(false);
    expect(await sees('router', '/state/services/gateway')).toBe(false);
  });

  test("a command runs in a sibling container, and what is written belongs to the workspace's owner", async () => {
    model.willReply(
      callTools(['run_command', { command: `node -e 'fs.mkdirSync("made"); fs.writeFileSync("made/a.txt", "a")'` }]),
    );
    const { id: thread_id } = await stack.call('chat_send', { message: 'Go' });
    expect((await stack.call('chat_approve', { thread_id, decision: 'approve' })).pendingApproval?.files).toEqual([
      'made/a.txt',
    ]);
    await stack.call('chat_approve', { thread_id, decision: 'approve' });
    expect(['made', 'made/a.txt'].map((path) => statSync(join(home, 'workspace', path)).uid)).toEqual([user, user]);
    await expect(stack.call('add_allowed_dir', { path: '/srv' })).rejects.toMatchObject({
      problem: { nextStep: expect.stringContaining('Set WORKSPACE_ROOT') },
    });
  });

  test('llama-server runs on the host through the `host` command, which the GUI names while it is absent', async () => {
    const model_id = 'reciter.gguf';
    writeRecitingModel(join(home, '.orchestrator', 'models', model_id));
    await expect(stack.call('start_model', { model_id, runtime: 'host' })).rejects.toMatchObject({
      problem: { nextStep: expect.stringContaining('cli -- host') },
    });
    const host = new Program(process.execPath, [join(repository, 'dist', 'cli.js'), 'host'], { env });
    try {
      await host.prints(/Engines can now run/);
      const { backend, pid } = await stack.call('start_model', { model_id, wait: true });
      const reply = () =>
        eventually(async () =>
          expect((await stack.call('chat_send', { message: 'Hi', pin: backend })).messages.at(-1)?.content).toBe(
            recital.join(''),
          ),
        );
      await reply();
      expect(statSync(join(home, 'agents.config.yaml')).uid).toBe(user);

      // It serves on while engine-manager is down, and is adopted afterwards.
      await compose('kill', 'engine-manager');
      await reply();
      await compose('start', 'engine-manager');
      expect((await reaches(stack, backend, 'running')).pid).toBe(pid);
      await stack.call('remove_model', { backend_id: backend });
      expect(isAlive(pid!)).toBe(false);
    } finally {
      await host.end('SIGTERM');
    }
  }, 120_000);

  test('npm start and gui:stop on the same state folder point to compose', async () => {
    const twin = await Stack.prepare({ env: { AGENT_ORCHESTRATOR_STATE_DIR: env.AGENT_ORCHESTRATOR_STATE_DIR! } });
    for (const command of ['start', 'stop']) {
      const attempt = twin.cli([command]);
      expect(await attempt.exited).toBe(1);
      expect(attempt.output).toContain('docker compose down');
    }
    await twin.dispose();
  });

  test('with two routers, killing the one that is mid-answer still gives the answer, once', async () => {
    await compose('up', '--detach', '--no-build', '--no-recreate', '--scale', 'router=2');
    const logsOf = (name: string) => engine.docker('logs', `${project}-${name}`);
    await eventually(async () => expect(await logsOf('router-2')).toContain('"started"'));
    const acceptedBy = async (name: string) => (await logsOf(name)).split('start_turn').length;
    const before = await acceptedBy('router-2');

    const text = ['One ', 'two ', 'three.'];
    model.willReply({ text, holdAfter: 2 }, { text });
    const { id } = await stack.call('chat_send', { message: 'Count', wait: false });
    const reader = await stack.follow(id);
    // Either replica may be asked, and each must know the text so far.
    for (let ask = 0; ask < 8; ask++) await stack.lastMessageReads(id, 'One two ');
    await engine.docker('kill', `${project}-${(await acceptedBy('router-2')) > before ? 'router-2' : 'router-1'}`);

    const { messages } = await stack.settled(id);
    expect(messages).toMatchObject([
      { content: 'Count' },
      { content: 'One two three.', status: 'finished', attempt: 2 },
    ]);
    expect(model.chats.map(({ hungUp }) => hungUp)).toEqual([true, false]);
    await eventually(() => expect(reader.view.thread?.messages).toEqual(messages));
    expect(reader.ended).toBe(false);
  });

  test('a stop reaches the engine whichever router is asked', async () => {
    await compose('up', '--detach', '--no-build', '--no-recreate', '--scale', 'router=2');
    await serving();
    for (let round = 0; round < 6; round++) {
      model.willReply({ text: ['Half', ' and more'], holdAfter: 1 });
      const { id, lastRunId } = await stack.call('chat_send', { message: 'Go', wait: false });
      await stack.lastMessageReads(id, 'Half');
      expect((await stack.call('cancel_run', { run_id: lastRunId })).status).toBe('cancelled');
      await eventually(() => expect(model.chats[round]?.hungUp).toBe(true));
      expect((await stack.settled(id)).messages.at(-1)).toMatchObject({ content: 'Half', finishReason: 'stopped' });
    }
  });

  test('a service that is down is named while the others serve, and one that crashes comes back', async () => {
    await compose('stop', 'fs-writer');
    expect(await (await fetch(`${stack.origin}/health`)).json()).toMatchObject({
      ok: false,
      services: { 'fs-writer': 'down', router: 'up' },
    });
    expect((await stack.call('list_agents', {})).backends).toMatchObject([{ ready: true }]);
    await compose('start', 'fs-writer');

    for (const name of ['gateway-1', 'nats-1']) {
      process.kill(Number(await inspect(name, '{{.State.Pid}}')), 'SIGKILL');
      await eventually(async () => expect(await inspect(name, '{{.RestartCount}}')).toBe('1'));
      await serving();
    }
    await eventually(async () =>
      expect((await stack.call('chat_send', { message: 'again' })).messages.at(-1)?.content).toBe('You said: again'),
    );
  }, 120_000);

  test('stopping takes the advertise files back', async () => {
    const advertised = join(home, '.config', 'agent-orchestrator', 'mcp.url');
    expect(readFileSync(advertised, 'utf8')).toBe(`${stack.origin}/mcp\n`);
    await compose('stop');
    expect(existsSync(advertised)).toBe(false);
  });
});
