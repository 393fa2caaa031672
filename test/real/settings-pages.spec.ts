import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import type { Browser, Page } from 'playwright-core';
import { parse } from 'yaml';
import { eventually } from '../support/eventually.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';
import { tinyPng } from '../support/tiny-png.ts';
import { expectAccessible, launchBrowser, openGui, openSettings } from './support/browser.ts';
import { describeWith } from './support/describe-with.ts';

describeWith(['chromium'], 'the settings that edit the config', () => {
  const world = useScriptedStack(() => ({}));
  const onDisk = () => readFileSync(join(world.stack.home, 'agents.config.yaml'), 'utf8');
  let browser: Browser;
  let page: Page;
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const field = (name: string) => page.getByLabel(name, { exact: true });
  const row = (name: string) => page.getByRole('listitem', { name, exact: true });

  beforeAll(async () => {
    browser = await launchBrowser();
    page = await openGui(browser, world.stack);
    await openSettings(page, 'Backends');
  });
  afterAll(() => browser.close());

  const open = (name: string) => page.getByRole('navigation', { name: 'Settings' }).getByRole('link', { name }).click();

  test('a pasted key picks its provider, and one button makes a backend of it', async () => {
    await page.route('**/api/backends', (route) => {
      const wish = route.request().postDataJSON() as object | null;
      return route.continue(wish ? { postData: { ...wish, base_url: world.model.baseUrl } } : {});
    });
    await field('API key').fill('gsk_made-up');
    await press('Connect');
    await row('groq').getByText('Ready').waitFor();
    await page.unrouteAll();
    await world.stack.call('remove_backend', { id: 'groq' });
  });

  test('a backend is added with its key, tested, given a model, a name and a logo, and removed', async () => {
    const key = 'a-key-for-the-test-1234';
    Object.assign(world.model, { onlyKey: key, models: ['scripted', 'larger'] });
    await press('Add a backend');
    await field('Provider').selectOption('custom');
    await field('Address').fill(world.model.baseUrl);
    await field('API key').fill('wrong');
    await press('Add');
    await page.getByText('refused the key').waitFor();
    await field('API key').fill(key);
    await page.keyboard.press('Enter');
    await row('custom').getByRole('button', { name: 'Test' }).click();
    await page.getByText(/It answered in .*Say OK/).waitFor();

    await row('custom').getByRole('button', { name: 'Edit' }).click();
    await field('Nickname').fill('Tower');
    await field('Model').selectOption('larger');
    await page.locator('input[type=file]').setInputFiles({ name: 'logo.jpg', mimeType: 'image/jpeg', buffer: tinyPng });
    await row('custom').locator('img').waitFor();
    await field('Address').fill(world.stack.origin);
    expect(await page.getByRole('checkbox', { name: /^Send the key to/ }).isChecked()).toBe(false);
    await expectAccessible(page);
    await field('Address').fill(world.model.baseUrl);
    await press('Save');
    await page.getByText(/custom · larger · .* key ••••1234/).waitFor();
    expect(await page.content()).not.toContain(key);

    await row('custom').getByRole('button', { name: 'Edit' }).click();
    await press('Remove the backend');
    await page.getByRole('alertdialog').getByRole('button', { name: 'Remove' }).click();
    await row('custom').waitFor({ state: 'detached' });
  });

  test('a specialist is added', async () => {
    await open('Specialists');
    await press('Add a specialist');
    await field('Name').fill('dba');
    await field('Instructions').fill('Mind the indexes.');
    await page.getByRole('checkbox', { name: 'memory' }).check();
    await expectAccessible(page);
    await press('Save');
    await row('dba').waitFor();
    expect(parse(onDisk())).toHaveProperty('specialists', {
      dba: { system: 'Mind the indexes.', tools: ['engineering', 'memory'] },
    });
  });

  test('a workflow with a gate is added, and leads to its run', async () => {
    await open('Workflows');
    await press('Add a workflow');
    await field('Name').fill('release');
    await field('Description').fill('Out it goes');
    await field('Order').selectOption('graph');
    await press('Add a step');
    await field('Done by').last().selectOption('gate approve');
    await field('Step name').first().fill('plan');
    await expectAccessible(page);
    await press('Save');
    await page.getByRole('link', { name: 'Run release' }).click();
    await eventually(async () => expect(await field('What to run').inputValue()).toBe('workflow release'));
    expect(parse(onDisk())).toHaveProperty('workflows.release.steps', [
      { id: 'plan', specialist: 'planner' },
      { gate: 'approve', needs: ['plan'] },
    ]);
  });

  test('the config shows an error on its line, hides a key, and merges a change on disk', async () => {
    const start = '# Mine\nx-old: { apiKey: s3cret }\n\n\nbudget:\n  turns: 5\n';
    world.stack.writeConfig(start);
    await openSettings(page, 'Config');
    const editor = page.getByRole('textbox', { name: 'The config' });
    await editor.getByText('HIDDEN_KEY_').click();
    await page.keyboard.press('ControlOrMeta+End');
    await page.keyboard.insertText('  tokens: x');
    await editor.getByText('budget.tokens must be a number').waitFor();
    await page.getByRole('button', { name: 'Line 7' }).waitFor();
    await page.keyboard.press('Backspace');
    await page.keyboard.type('9');

    world.stack.writeConfig(start.replace('Mine', 'Theirs'));
    await page.getByText('+# Theirs').waitFor();
    await expectAccessible(page);
    await press('Keep both');
    await press('Save');
    await page.getByText('Saved, and in force.').waitFor();
    expect(onDisk()).toBe(`${start.replace('Mine', 'Theirs')}  tokens: 9`);
  });
});
