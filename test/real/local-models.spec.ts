import { readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { measuredMiB } from '@orchestrator/engine-manager/fit';
import { stringify } from 'yaml';
import { eventually } from '../support/eventually.ts';
import { ScriptedHub } from '../support/scripted-hub.ts';
import { scratchFolder, Stack } from '../support/stack.ts';
import { reaches } from '../support/workstation.ts';
import { importOllamaImage } from './support/base-image.ts';
import { expectAccessible, finishedReply, launchBrowser, openGui, say } from './support/browser.ts';
import { describeWith } from './support/describe-with.ts';
import { startDockerEngine } from './support/docker-engine.ts';
import { startOllama } from './support/engines.ts';
import { toolPath } from './support/find-tool.ts';
import { recital, writeRecitingModel } from './support/reciting-model.ts';

const answer = recital.join('');
const folder = scratchFolder('local-models');
const gguf = join(folder, 'reciter.gguf');
let hub: ScriptedHub;
let teardown = new AsyncDisposableStack();

beforeAll(async () => {
  writeRecitingModel(gguf);
  hub = await ScriptedHub.start({
    'acme/reciter-GGUF': { 'reciter-Q4_K_M.gguf': readFileSync(gguf), 'reciter-Q8_0.gguf': readFileSync(gguf) },
  });
});
afterEach(async () => {
  await teardown.disposeAsync();
  teardown = new AsyncDisposableStack();
});
afterAll(async () => {
  await hub.stop();
  rmSync(folder, { recursive: true });
});

async function boot(env: Record<string, string> = {}, config: object = {}) {
  const stack = teardown.adopt(await Stack.prepare({ env: { PATH: toolPath, ...hub.env, ...env } }), (started) =>
    started.dispose(),
  );
  stack.writeConfig(stringify(config));
  teardown.defer(() => stack.launcher.end('SIGTERM'));
  return stack.launch();
}

/** Engines run in a folder of the state folder, and so do their children. */
function processesOf(stack: Stack) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`).startsWith(stack.stateDir);
    } catch {
      return false;
    }
  });
}

const reply = (stack: Stack, pin: string) =>
  eventually(async () => {
    const { error, content } = (await stack.call('chat_send', { message: 'Hi', pin })).messages.at(-1)!;
    expect(error ?? content).toBe(answer);
  });

describeWith(['llama-server', 'chromium'], 'the Local models page', () => {
  test('a model is found, downloaded, started on llama-server, chatted with, stopped and deleted', async () => {
    const stack = await boot();
    const page = await openGui(teardown.use(await launchBrowser()), stack);
    await page.getByRole('link', { name: 'Choose another model' }).click();
    await page.getByRole('searchbox').fill('reciter');
    await page.getByRole('button', { name: /reciter-GGUF/ }).click();
    await page.getByRole('slider').fill('2');
    await page.getByText('2,048 tokens', { exact: true }).waitFor();
    await page
      .getByRole('group', { name: 'Memory' })
      .getByText(/^\+\d+ MiB/)
      .waitFor();
    await page.getByText(/vLLM needs/).waitFor();
    await expectAccessible(page);

    await page.getByRole('button', { name: 'Download and start on llama-server' }).click();

    const added = page.getByRole('listitem', { name: 'llamacpp-reciter-q4-k-m' });
    await added.getByRole('link', { name: 'Chat' }).click();
    await say(page, 'Hello');
    expect(await finishedReply(page)).toBe(answer);
    const { baseUrl = '', contextTokens } = await reaches(stack, 'llamacpp-reciter-q4-k-m', 'running');
    expect([
      contextTokens,
      (await fetch(`${baseUrl}/chat/completions`, { method: 'POST', body: '{}' })).status,
      processesOf(stack).length,
    ]).toEqual([2048, 401, 1]);

    await page.getByRole('link', { name: 'Local models' }).click();
    await added.getByRole('button', { name: 'Log' }).click();
    await added
      .getByRole('log')
      .getByText(/listening/)
      .waitFor();
    await added.getByRole('button', { name: 'Stop' }).click();
    await added.getByText('Stopped').waitFor();
    expect(processesOf(stack)).toEqual([]);
    await page
      .getByRole('list', { name: 'On this computer' })
      .getByRole('button', { name: /reciter/ })
      .click();
    await page.getByRole('button', { name: 'Delete weights' }).click();
    await page.getByRole('alertdialog').getByRole('button', { name: 'Delete' }).click();
    await added.waitFor({ state: 'detached' });
  });

  test('the log of a real load says what it took', async () => {
    const stack = await boot();
    const fit = async () =>
      (await stack.call('fit_model', { model_id: 'acme/reciter-GGUF', context_tokens: 8192 })).totalMiB;
    const estimate = await fit();
    const { backend } = await stack.call('start_model', {
      model_id: 'acme/reciter-GGUF',
      context_tokens: 8192,
      wait: true,
    });
    const reported = measuredMiB('llamacpp', (await stack.call('engine_logs', { backend_id: backend })).log)!;
    expect(Math.abs(estimate - reported)).toBeLessThan(5);
  });
});

describeWith(['ollama'], 'Ollama', () => {
  test('is started for a stored model, and its runner is found and ended even after SIGKILL', async () => {
    const stack = await boot();
    const { backend } = await stack.call('start_model', {
      model_id: 'acme/reciter-GGUF',
      engine: 'ollama',
      wait: true,
    });
    await reply(stack, backend);
    expect(processesOf(stack)).toHaveLength(2);
    process.kill((await reaches(stack, 'ollama-server', 'running')).pid!, 'SIGKILL');
    await eventually(() => expect(processesOf(stack)).toEqual([]));
    await reply(stack, backend);
    await stack.call('stop_model', { backend_id: backend });
    expect(processesOf(stack)).toEqual([]);
  });

  test("of the user's own is used, and never stopped", async () => {
    const { port, program } = teardown.adopt(await startOllama(folder, { reciter: gguf }), (own) => own.program.end());
    const stack = await boot({ AGENT_ORCHESTRATOR_DISCOVERY: `ollama=${port}` });
    const loaded = async () =>
      ((await (await fetch(`http://127.0.0.1:${port}/api/ps`)).json()) as { models: object[] }).models;
    const { backend } = await stack.call('start_model', {
      model_id: 'ollama:reciter',
      context_tokens: 2048,
      wait: true,
    });
    await reply(stack, backend);
    expect(await loaded()).toMatchObject([{ name: 'reciter:latest', context_length: 2048 }]);
    expect(await stack.call('stop_ollama', {})).toMatchObject({
      running: true,
      reason: expect.stringContaining('left running'),
    });
    await eventually(async () => expect(await loaded()).toEqual([]));
    const stored = await stack.call('start_model', { model_id: 'acme/reciter-GGUF', engine: 'ollama', wait: true });
    await stack.call('remove_model', { backend_id: stored.backend });
    await eventually(async () => expect(await loaded()).toEqual([]));
    expect(await (await fetch(`http://127.0.0.1:${port}/api/tags`)).text()).not.toContain('orchestrator/');
    expect([program.alive, processesOf(stack)]).toEqual([true, []]);
  });
});

describeWith(['ollama', 'root', 'dockerd', 'docker'], 'Ollama in a container', () => {
  test('runs a stored model, is adopted after SIGKILL, and is removed at the stop', async () => {
    const engine = teardown.adopt(await startDockerEngine(), (started) => started.stop());
    const stack = await boot(engine.env, { engines: { images: { ollama: await importOllamaImage(engine) } } });
    const containers = () => engine.docker('ps', '--all', '--quiet');
    const { backend } = await stack.call('start_model', {
      model_id: 'acme/reciter-GGUF',
      engine: 'ollama',
      runtime: 'docker',
      wait: true,
    });
    await reply(stack, backend);
    const id = await containers();
    expect(id).toMatch(/^\w+$/);
    await stack.launcher.end();
    await stack.launch();
    await reply(stack, backend);
    expect(await containers()).toBe(id);
    await stack.call('stop_model', { backend_id: backend });
    expect(await containers()).toBe('');
  }, 120_000);
});
