import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import type { Browser, Page } from 'playwright-core';
import { eventually } from '../support/eventually.ts';
import { callTools, writeFiles } from '../support/files.ts';
import { useProject } from '../support/project.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';
import { scratchFolder, Stack } from '../support/stack.ts';
import { expectAccessible, launchBrowser, openGui, openSettings, say } from './support/browser.ts';
import { describeWith } from './support/describe-with.ts';
import { startLlamaServer } from './support/engines.ts';
import { writeToolCallingModel } from './support/tool-calling-model.ts';

describeWith(['llama-server', 'chromium'], 'a real model that calls tools', () => {
  test('asks for a change, which is shown, written at Approve, and undone', async () => {
    await using teardown = new AsyncDisposableStack();
    const folder = teardown.adopt(scratchFolder('approve'), (made) => rmSync(made, { recursive: true }));
    const [gguf, root] = [join(folder, 'editor.gguf'), join(folder, 'project')];
    const before = 'export const port = 80;\r\n';
    writeFiles(root, { 'server.ts': before });
    writeToolCallingModel(
      gguf,
      { name: 'edit_file', arguments: { path: 'server.ts', old_text: '80', new_text: '8080' } },
      'Changed.',
    );
    const { port } = teardown.adopt(await startLlamaServer(gguf), ({ program }) => program.end());
    const stack = teardown.adopt(
      await Stack.start({ env: { AGENT_ORCHESTRATOR_DISCOVERY: `llamacpp=${port}`, WORKSPACE_CWD: root } }),
      (started) => started.dispose(),
    );
    const page = await openGui(teardown.use(await launchBrowser()), stack);
    const onDisk = () => readFileSync(join(root, 'server.ts'), 'utf8');

    await say(page, 'Use port 8080');
    const diff = page.getByRole('group', { name: 'Diff of server.ts' });
    expect(await diff.locator('.added code').innerText()).toBe('export const port = 8080;');
    expect(await diff.locator('.removed .hljs-number').innerText()).toBe('80');
    expect([onDisk(), await page.title()]).toEqual([before, expect.stringMatching(/^\(1\) /)]);
    await expectAccessible(page);

    await page.getByRole('button', { name: 'Approve' }).click();
    await page.getByText('Applied to server.ts.').waitFor();
    expect(onDisk()).toBe('export const port = 8080;\r\n');
    await page.getByRole('button', { name: 'Undo' }).click();
    await page.getByText('Undone: the files').waitFor();
    expect([onDisk(), await page.title()]).toEqual([before, expect.stringMatching(/^Use port/)]);
  });
});

describeWith(['chromium'], 'approvals in the GUI', () => {
  const world = useScriptedStack();
  const project = useProject(world, { 'a.txt': 'one\n' });
  const write = (path: string, content: string): [string, object] => ['write_file', { path, content }];
  let browser: Browser;
  let page: Page;

  beforeAll(async () => void (browser = await launchBrowser()));
  beforeEach(async () => void (page = await openGui(browser, world.stack, { colorScheme: 'dark' })));
  afterAll(() => browser.close());

  test('the inbox shows text as text, takes a comment, leaves a file out, and keeps a log', async () => {
    await project.propose(write('a.txt', '<img src=x onerror=alert(1)>\u202Eone\n'));
    await page.getByRole('link', { name: 'Approvals 1' }).click();
    await page.getByText('<img src=x onerror=alert(1)><U+202E>one').waitFor();
    await expectAccessible(page);

    world.model.willReply(callTools(write('a.txt', 'two\n'), write('b.txt', 'bee\n')));
    await page.getByRole('button', { name: 'Reject…' }).click();
    await page.keyboard.type('No markup');
    await page.getByRole('button', { name: 'Reject and send' }).click();
    await page.getByRole('checkbox', { name: 'Include b.txt' }).uncheck();
    await page.getByRole('button', { name: 'Approve 1 of 2' }).click();
    await page.getByText('Applied to a.txt. Left out: b.txt.').waitFor();
    expect(project.read('a.txt')).toBe('two\n');

    await page.getByRole('link', { name: 'Audit log' }).click();
    await page
      .getByRole('listitem')
      .filter({ hasText: /No markup.*Rejected/s })
      .waitFor();
  });

  test('a command for the whole computer needs its own yes', async () => {
    const { id } = await project.ask(callTools(['run_command', { command: 'sudo apt-get install jq' }]));
    await page.goto(`${world.stack.origin}/#/chat/${id}`);
    await page.getByText('for the whole computer').waitFor();
    const approve = page.getByRole('button', { name: 'Approve' });
    expect(await approve.isEnabled()).toBe(false);
    await page.getByRole('checkbox', { name: 'Yes, run it directly' }).check();
    expect(await approve.isEnabled()).toBe(true);
    await world.stack.call('chat_delete', { thread_id: id });
  });

  test('a folder is granted from the picker, taken back, and granted from a message', async () => {
    writeFiles(project.outside, { 'other/x': '' });
    const other = join(project.outside, 'other');
    await openSettings(page, 'Allowlist');
    await page.getByRole('textbox', { name: 'Folder' }).fill(project.outside);
    await page.getByRole('button', { name: 'Browse' }).click();
    await page.getByRole('button', { name: 'other' }).click();
    await page.getByText('There are no folders inside.').waitFor();
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Grant' }).click();
    await page.getByRole('button', { name: `Remove ${other}` }).click();
    await page.getByRole('listitem').filter({ hasText: other }).waitFor({ state: 'detached' });

    await page.getByRole('link', { name: 'Back to chat' }).click();
    await say(page, `What is in ${other}?`);
    await page.getByRole('button', { name: 'Grant it and ask again' }).click();
    await page.getByRole('button', { name: 'Folder: other' }).waitFor();
    await eventually(() => expect(world.model.chats.map(({ body }) => 'tools' in body)).toEqual([false, true]));
  });
});
