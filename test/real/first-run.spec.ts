import { execFileSync } from 'node:child_process';
import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { MiB } from '@orchestrator/proto';
import type { Browser, Page } from 'playwright-core';
import { eventually } from '../support/eventually.ts';
import { ScriptedModel } from '../support/scripted-model.ts';
import { repository } from '../support/stack.ts';
import { useWorkstation } from '../support/workstation.ts';
import { expectAccessible, finishedReply, launchBrowser, openGui } from './support/browser.ts';
import { describeWith } from './support/describe-with.ts';
import { findTool } from './support/find-tool.ts';
import { recital, writeRecitingModel } from './support/reciting-model.ts';

const catalogFile = join(repository, 'services/model-downloader/src/catalog/catalog.json');

describeWith(['chromium', 'llama-server'], 'the first run', () => {
  let browser: Browser;
  let clicks: number;
  beforeAll(async () => void (browser = await launchBrowser()));
  afterAll(() => browser.close());
  // Before the workstation's own end, which would leave a real engine running.
  afterEach(() => world.stack.launcher.end('SIGTERM'));
  const world = useWorkstation();

  async function open(options: Parameters<typeof world.boot>[0]) {
    const page = await openGui(browser, await world.boot({ cards: [], ...options }));
    const listen = "addEventListener('click', () => countClick(), true)";
    clicks = 0;
    await page.exposeFunction('countClick', () => clicks++);
    await Promise.all([page.addInitScript(listen), page.evaluate(listen)]);
    return page;
  }

  /** Whichever model suits this computer is there, as the reciter. The engine's build runs the real llama-server. */
  function stockHub(name = 'model') {
    const { hub, stack } = world;
    const gguf = join(stack.home, 'reciter.gguf');
    writeRecitingModel(gguf);
    // So that the header can be read, and the download is then held.
    truncateSync(gguf, 8 * MiB);
    hub.holdAt = 4 * MiB;
    for (const { ggufRepo } of JSON.parse(readFileSync(catalogFile, 'utf8')) as { ggufRepo?: string }[])
      if (ggufRepo) hub.addRepo(ggufRepo, { [`${name}-Q4_K_M.gguf`]: readFileSync(gguf) });
    writeFileSync(join(stack.home, 'llama-server'), `#!/bin/sh\nexec '${findTool('llama-server')!}' "$@"\n`, {
      mode: 0o755,
    });
    const build = execFileSync('tar', ['-cz', '-C', stack.home, 'llama-server']);
    hub.addRelease('ggml-org/llama.cpp', 'b1', { [`llama-b1-bin-ubuntu-${process.arch}.tar.gz`]: build });
  }

  const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();

  test('from a bare computer to an answer takes two clicks, with progress that outlives a reload', async () => {
    stockHub();
    const page = await open({ engines: [] });
    await page
      .getByRole('group', { name: 'Hardware' })
      .getByText(/GiB of RAM/)
      .waitFor();
    await page
      .getByRole('listitem', { name: 'Recommended model' })
      .getByText(/about .*iB from/)
      .waitFor();
    expect(world.hub.requests).toEqual([]);

    await press(page, 'Download and start');
    await page.getByRole('progressbar', { name: /The model/ }).waitFor();
    await page.reload();
    await page.getByRole('progressbar', { name: /The model/ }).waitFor();
    await page.getByRole('progressbar', { name: /llama-server/ }).waitFor();
    await expectAccessible(page);
    await page.getByRole('textbox', { name: 'Message' }).fill('Why is the sky blue?');
    await press(page, 'Send');
    world.hub.holdAt = Infinity;
    expect([await finishedReply(page), clicks]).toEqual([recital.join(''), 2]);
  });

  test('a start can be cancelled, and one that fails says what to do', async () => {
    const page = await open({});
    await press(page, 'Download and start');
    await page.getByRole('alert').getByText('The Hub does not have').waitFor();

    stockHub('hungry');
    await press(page, 'Download and start');
    await page.getByRole('progressbar', { name: /The model/ }).waitFor();
    await page.getByRole('textbox', { name: 'Message' }).fill('Too soon');
    await press(page, 'Send');
    await page.getByText('Sends when the model is ready').waitFor();
    await press(page, 'Cancel');
    await page.getByText('Sends when the model is ready').waitFor({ state: 'detached' });
    expect(await world.stack.call('chat_list', {})).toEqual([]);
    await eventually(async () =>
      expect(await world.stack.call('list_downloads', {})).toMatchObject([{ status: 'cancelled' }]),
    );

    world.hub.holdAt = Infinity;
    await press(page, 'Download and start');
    await page
      .getByRole('alert')
      .getByText(/memory/)
      .first()
      .waitFor();
    await page.getByText("The engine's log").click();
    await page.getByRole('log').getByText('cudaMalloc failed').waitFor();
    await expectAccessible(page);
  });

  test('a server without a model is shown, and is one click from an answer once it has one', async () => {
    await using teardown = new AsyncDisposableStack();
    const ollama = teardown.adopt(await ScriptedModel.start(), (started) => started.stop());
    ollama.models = [];
    const page = await open({
      cards: [[24_000, 23_000]],
      env: { AGENT_ORCHESTRATOR_DISCOVERY: `ollama=${ollama.port}` },
    });
    await page.getByRole('listitem', { name: 'ollama' }).getByText('ollama pull').waitFor();
    await page.getByRole('group', { name: 'Hardware' }).getByText('Card · 23.4 GiB').waitFor();
    await expectAccessible(page);
    ollama.models = ['llama3.2'];
    await press(page, 'Say hello');
    expect([await finishedReply(page), clicks]).toEqual([expect.stringContaining('You said: Hello'), 1]);
  });

  test('from a cloud key to an answer takes three clicks', async () => {
    await using teardown = new AsyncDisposableStack();
    const cloud = teardown.adopt(await ScriptedModel.start(), (started) => started.stop());
    const page = await open({});
    // The form names no address, and the preset's is the real provider's.
    await page.route('**/api/backends', (route) =>
      route.continue({ postData: { ...(route.request().postDataJSON() as object), base_url: cloud.baseUrl } }),
    );
    await page.getByLabel('API key').click();
    await page.keyboard.insertText('pasted-key');
    await press(page, 'Connect');
    await press(page, 'Why is the sky blue?');
    expect([await finishedReply(page), clicks]).toEqual(['You said: Why is the sky blue?', 3]);
  });
});
