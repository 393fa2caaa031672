import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import type { Browser, Page } from 'playwright-core';
import { eventually } from '../support/eventually.ts';
import { useProject } from '../support/project.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';
import { calculator, says, scriptedTeam } from '../support/scripted-team.ts';
import { expectAccessible, launchBrowser, openGui } from './support/browser.ts';
import { describeWith } from './support/describe-with.ts';

describeWith(['chromium', 'bwrap'], 'the Runs page', () => {
  const world = useScriptedStack();
  const project = useProject(world);
  let browser: Browser;
  beforeAll(async () => void (browser = await launchBrowser()));
  afterAll(() => browser.close());

  async function openRuns(choice: string) {
    const page = await openGui(browser, world.stack);
    await page.getByRole('link', { name: 'Runs' }).click();
    await page.getByLabel('What to run').selectOption({ label: choice });
    await page.getByLabel('Folder').selectOption(project.root);
    return page;
  }
  const press = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true }).click();
  const card = (page: Page, words: RegExp) =>
    page.getByRole('group', { name: 'Tasks' }).getByRole('button', { name: words });

  test('has a team build a project, past a rejected review and a failing test, for one Approve', async () => {
    world.model.respond = scriptedTeam(calculator);
    const page = await openRuns('Team, from a plan');
    await page.getByLabel('Or read it from').setInputFiles({
      name: 'plan.md',
      mimeType: 'text/markdown',
      buffer: Buffer.from('\uFEFF# Calculator\r\nAdd and multiply.', 'utf16le'),
    });
    await page.getByLabel('Test command').fill('node check.mjs');
    await expectAccessible(page);
    await press(page, 'Start');
    await page.getByText('3 of 3 tasks finished. The tests pass (node check.mjs).').waitFor();

    await card(page, /^tests .*finished/).click();
    await page.getByText('The tests fail: node check.mjs: Exit code 1.').waitFor();
    await card(page, /^add scripted .*tokens finished/).click();
    await page.getByText('Rejected: add subtracts.').waitFor();
    const steps = page.getByRole('list', { name: 'Steps' });
    await steps
      .getByRole('button', { name: /^builder/ })
      .last()
      .click();
    expect(await steps.locator('.removed code').innerText()).toBe('  return a - b;');
    await steps.getByText('Call: write_file').waitFor();
    await page.getByText('Log', { exact: true }).click();
    await page.getByLabel('Events to show').selectOption('tool');
    await page.getByText('run_command node check.mjs failed').waitFor();
    const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Export JSON Lines')]);
    expect(readFileSync(await download.path(), 'utf8')).toContain('"status":"finished"');
    await expectAccessible(page);

    await page.getByRole('group', { name: 'Diff of src/mul.mjs' }).getByText('return a * b').waitFor();
    await press(page, 'Approve');
    await page.getByText(/^Applied to/).waitFor();
    expect(() => execFileSync(process.execPath, ['check.mjs'], { cwd: project.root })).not.toThrow();
    await page.getByRole('link', { name: 'Runs' }).click();
    await page.getByRole('searchbox').fill('multiplying');
    await press(page, 'Search');
    await page.getByRole('list', { name: 'Results' }).getByRole('link', { name: 'Calculator' }).waitFor();
  });

  test("shows a workflow's words as they come, and cancels and retries it", async () => {
    world.model.willReply(
      says('A plan'),
      { text: ['Half of it', ' and more'], holdAfter: 1 },
      { refuse: { status: 500, message: 'Out of memory' } },
    );
    const page = await openRuns('ship-feature');
    await page.getByLabel('Task').fill('Add dark mode');
    await press(page, 'Start');
    await page.getByText('Half of it').waitFor();
    await press(page, 'Cancel');
    await card(page, /^reviewer .*skipped/).waitFor();
    await press(page, 'Resume');
    await page.getByRole('alert').getByText('Out of memory').waitFor();
    await press(page, 'Retry this task');
    await card(page, /^reviewer .*finished/).waitFor();
    await eventually(() => expect(world.model.chats).toHaveLength(5));
  });
});
