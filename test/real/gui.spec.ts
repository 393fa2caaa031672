import { AxeBuilder } from '@axe-core/playwright';
import { beforeEach, expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { stringify } from 'yaml';
import { eventually } from '../support/eventually.ts';
import { oneBackend } from '../support/one-backend.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';
import { copiedBy, finishedReply, lastReply, say, usePage } from './support/browser.ts';
import { describeWith } from './support/describe-with.ts';

describeWith(['chromium'], 'the GUI', () => {
  const world = useScriptedStack();
  const gui = usePage(world);
  let page: Page;
  beforeEach(() => {
    ({ page } = gui);
  });

  const textSoFar = (text: string) =>
    eventually(async () => expect(await lastReply(page).locator('.markdown').innerText()).toBe(text));

  test('the token leaves the address bar, and the browser stays signed in', async () => {
    await page.getByText('What are we working on?').waitFor();
    expect(page.url()).not.toContain('token');
    const tab = await page.context().newPage();
    await tab.goto(world.stack.origin);
    await tab.getByText('What are we working on?').waitFor();

    await tab.goto(`${world.stack.origin}/?token=wrong`);
    await tab.getByText('What are we working on?').waitFor();

    await tab.evaluate('localStorage.clear()');
    await tab.goto(`${world.stack.origin}/?token=wrong`);
    await tab.getByText('That token was not accepted.').waitFor();
    await tab.getByLabel('Token').fill(world.stack.token);
    await tab.getByRole('button', { name: 'Sign in' }).click();
    await tab.getByText('What are we working on?').waitFor();
  });

  test('the chip shows name, phase and time; a reload resumes the reply; Stop keeps its text', async () => {
    const { model } = world;
    model.willReply({ reasoning: ['Pondering'], text: ['So **far', ' and no further'], holdAfter: [1, 2] });
    await say(page, 'Take your time');
    await eventually(async () =>
      expect(await lastReply(page).locator('header').innerText()).toMatch(/^scripted\s+Thinking\s+[1-9]\d* s$/),
    );
    model.chats[0]!.release();
    await textSoFar('So far');
    await page.reload();
    await textSoFar('So far');
    await lastReply(page).getByText('Writing').waitFor();
    await page.getByRole('button', { name: 'Stop' }).click();
    await lastReply(page).getByText('Stopped').waitFor();
    expect(model.chats.map(({ hungUp }) => hungUp)).toEqual([true]);
  });

  test('a queued message can be cancelled alone, and Stop lets the next one start', async () => {
    world.model.willReply({ text: ['First', ' more'], holdAfter: 1 });
    for (const message of ['One', 'Two', 'Three']) await say(page, message);
    const cancel = page.getByRole('button', { name: 'Cancel' });
    await cancel.nth(1).waitFor();
    await cancel.first().click();
    await page.getByText('Stopped').waitFor();
    await page.getByRole('button', { name: 'Stop' }).click();
    expect(await finishedReply(page)).toBe('You said: Three');
    expect(world.model.chats).toHaveLength(2);
  });

  test('a restart mid-answer shows as offline, then the answer arrives once', async () => {
    const { stack, model } = world;
    model.willReply({ text: ['First ', 'try'], holdAfter: 1 }, { text: ['Second ', 'try', '.'], holdAfter: 2 });
    await say(page, 'Go');
    await textSoFar('First');
    await stack.launcher.end();
    await page.getByText('Reconnecting').waitFor();
    await say(page, 'Not lost');
    await eventually(async () => expect(await page.getByRole('textbox').inputValue()).toBe('Not lost'));

    await stack.launch();
    await textSoFar('Second try');
    model.chats[1]!.release();
    expect(await finishedReply(page)).toBe('Second try.');
    expect(await page.getByRole('article').count()).toBe(2);
    expect(await page.getByRole('alert').count()).toBe(0);
  });

  test('a page first opened while offline says so, and appears once the orchestrator is back', async () => {
    await page.getByRole('textbox').waitFor();
    await world.stack.launcher.end();
    await page.getByText('Reconnecting').waitFor();
    await page.getByRole('link', { name: 'Approvals' }).click();
    await page.getByText('This part could not be loaded.').waitFor();
    await world.stack.launch();
    await page.getByText('Nothing waits for you.').waitFor();
    expect(await page.getByRole('alert').count()).toBe(0);
  });

  test('Markdown is drawn and code highlighted, but model output never becomes HTML or a request', async () => {
    const { model } = world;
    const trap = `http://127.0.0.1:${model.port}/trap`;
    const hostile = [
      `<img src="${trap}" onerror="alert(1)">`,
      '<script>alert(2)</script>',
      `![chart](${trap})`,
      '[click](javascript:alert(3))',
    ];
    model.willReply({
      text: [
        '# Title\n\nTom &amp; `a<b`\n\n| a |\n|---|\n| 1 |\n\n```python\ndef f(): pass\n```\n\n',
        hostile.join('\n\n'),
      ],
    });
    const requested: string[] = [];
    page.on('request', (request) => requested.push(request.url()));
    await say(page, '<b>Show</b> me');
    const text = await finishedReply(page);
    for (const literal of ['Tom & a<b', hostile[0]!, hostile[1]!, 'Image: chart']) expect(text).toContain(literal);
    await lastReply(page).getByRole('cell', { name: '1' }).waitFor();
    expect(await lastReply(page).locator('.hljs-keyword').first().innerText()).toBe('def');
    expect(await page.locator('main').locator('img, script, b, [href^="javascript"]').count()).toBe(0);
    expect(requested.filter((url) => !url.startsWith(world.stack.origin))).toEqual([]);
  });

  test('a failed reply says why, and can be tried again', async () => {
    world.model.willReply({ refuse: { status: 500, message: 'Out of memory' } });
    await say(page, 'Hello');
    await page.getByRole('alert').getByText('Out of memory').waitFor();
    await page.getByRole('button', { name: 'Try again' }).click();
    expect(await finishedReply(page)).toBe('You said: Hello');
  });

  test("a guest's thread appears live, and is deleted after a question", async () => {
    await page.getByText('What are we working on?').waitFor();
    const { id } = await (await world.stack.mcp()).call('chat_send', { message: 'From Late' });
    await page.getByRole('link', { name: 'From Late Guest' }).click();
    expect(await finishedReply(page)).toBe('You said: From Late');
    await page.getByRole('button', { name: 'Actions for From Late' }).click();
    await page.getByRole('menuitem', { name: 'Delete' }).click();
    await page.getByRole('alertdialog').getByRole('button', { name: 'Delete' }).click();
    await page.getByRole('link', { name: 'From Late' }).waitFor({ state: 'detached' });
    await expect(world.stack.call('chat_get', { thread_id: id })).rejects.toThrow('no thread');
  });

  test('a tab in the background gives up its connection, and catches up on return', async () => {
    const become = (state: string) =>
      page.evaluate(`Object.defineProperty(document, 'visibilityState', { value: '${state}', configurable: true });
        document.dispatchEvent(new Event('visibilitychange'))`);
    await page.getByText('What are we working on?').waitFor();
    await Promise.all([
      page.waitForEvent('requestfailed', (request) => request.url().includes('/api/events')),
      become('hidden'),
    ]);
    await world.stack.call('chat_send', { message: 'While away' });
    await become('visible');
    await page.getByRole('link', { name: 'While away' }).waitFor();
  });

  test('the end of the thread stays in view when the composer grows', async () => {
    world.model.willReply({ text: ['A line.\n\n'.repeat(60)] });
    await say(page, 'Go on');
    await finishedReply(page);
    await page.getByRole('textbox').fill('A draft\n'.repeat(8));
    const hiddenBelow =
      "(({ scrollHeight, scrollTop, clientHeight }) => scrollHeight - scrollTop - clientHeight)(document.querySelector('main section'))";
    await eventually(async () => expect(await page.evaluate<number>(hiddenBelow)).toBeLessThan(2), 3000);
  });

  test('Copy MCP URL copies it', async () => {
    expect(await copiedBy(page.getByRole('button', { name: 'Copy MCP URL' }))).toBe(`${world.stack.origin}/mcp`);
  });

  test('the picker follows the config, whose errors are shown', async () => {
    const { stack, model } = world;
    stack.writeConfig('backends:\n  box:\n    type: llamacpp\n');
    await page.getByRole('alert').getByText('agents.config.yaml:2: backends.box.model is missing').waitFor();
    const second = { type: 'vllm', baseUrl: model.baseUrl, model: 'scripted', nickname: 'Second' };
    stack.writeConfig(
      stringify({ backends: { ...oneBackend(model).backends, second, cloud: { type: 'openai', model: 'gpt' } } }),
    );
    await page.getByRole('alert').waitFor({ state: 'detached' });
    await page.getByRole('button', { name: 'Backend: Auto' }).click();
    expect(await page.getByRole('menuitemradio', { name: /cloud has no key/ }).isDisabled()).toBe(true);
    await page.getByRole('menuitemradio', { name: /Second/ }).click();
    await say(page, 'Hello');
    await page.getByRole('article', { name: 'Second' }).waitFor();
    await page.getByRole('link', { name: 'New chat' }).click();
    await page.goBack();
    await page.getByRole('button', { name: /^Backend: (?!Auto)/ }).waitFor();
  });

  test("a remote backend's other models unfold in view, and one can be picked", async () => {
    const { stack, model } = world;
    model.models = ['scripted', ...Array.from({ length: 40 }, (_, n) => `other-${n + 10}`)];
    stack.writeConfig(stringify({ backends: { far: { type: 'openai', baseUrl: model.baseUrl, model: 'scripted' } } }));
    await page.getByText('far · scripted').waitFor();
    await page.getByRole('button', { name: 'Backend: Auto' }).click();
    await page.getByRole('menuitem', { name: 'Other models of far (40)' }).click();
    await page.getByRole('menuitemradio', { name: /other-12/ }).click();
    await say(page, 'Hello');
    await finishedReply(page);
    expect(model.chats[0]!.body.model).toBe('other-12');
  });

  test.each([
    ['light', 1280],
    ['dark', 380],
  ] as const)('in %s at %i px nothing overflows, and axe finds no serious fault', async (colorScheme, width) => {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await page.setViewportSize({ width, height: 800 });
    world.model.willReply({
      reasoning: ['Hmm'],
      text: [`[A link](https://example.com)\n\n\`\`\`js\nconst a = f('${'x'.repeat(200)}', 1); // why\n\`\`\``],
    });
    await say(page, 'y'.repeat(200));
    await lastReply(page).locator('.hljs-keyword').waitFor();
    const { violations } = await new AxeBuilder({ page }).analyze();
    expect(violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')).toEqual([]);
    expect(
      await page.evaluate(
        "[...document.querySelectorAll('html, main section')].some((box) => box.scrollWidth > box.clientWidth)",
      ),
    ).toBe(false);
  });
});
