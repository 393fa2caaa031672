import { execFileSync } from 'node:child_process';
import { parseEnv } from 'node:util';
import { expect, test } from '@jest/globals';
import OpenAI from 'openai';
import { LateClient } from '../support/late-client.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';
import { copiedBy, expectAccessible, launchBrowser, openGui, openSettings } from './support/browser.ts';
import { describeWith } from './support/describe-with.ts';

describeWith(['chromium'], 'the Clients page', () => {
  const world = useScriptedStack();

  test('a key is made, copied for Late, seen in use, and revoked', async () => {
    const browser = await launchBrowser();
    try {
      const page = await openGui(browser, world.stack);
      await openSettings(page, 'Clients');
      await page.getByRole('textbox', { name: 'Name of the app' }).fill('<b>Late</b>');
      await page.keyboard.press('Enter');
      const newKey = page.getByRole('region', { name: 'New key' });
      const late = new LateClient(await copiedBy(newKey.getByRole('button', { name: 'Copy MCP URL' })));
      await expectAccessible(page);
      await late.ask('Hello');

      await page.reload();
      await page.getByText(/Last used.*9 tokens/s).waitFor();
      expect(await page.content()).not.toContain('ao_');
      await page.getByRole('button', { name: 'Revoke <b>Late</b>' }).click();
      await page.getByRole('alertdialog').getByRole('button', { name: 'Revoke' }).click();
      await page.getByText('There are no keys yet.').waitFor();
      await expect(late.ask('Hello')).rejects.toThrow('revoked');
    } finally {
      await browser.close();
    }
  });

  test('what is copied for each app works as it stands', async () => {
    await using browser = await launchBrowser();
    const page = await openGui(browser, world.stack);
    const copy = async (app: string, label: string) => {
      await page.getByRole('tab', { name: app }).click();
      return copiedBy(page.getByRole('tabpanel').getByRole('button', { name: `Copy ${label}` }));
    };
    // As if it listened on the network too. Nothing connects to this address.
    await page.route('**/api/client-keys', async (route) => {
      if (route.request().method() !== 'POST') return route.continue();
      const made = (await (await route.fetch()).json()) as { key: string };
      return route.fulfill({ json: { ...made, lanMcpUrl: `http://192.168.1.20:8787/mcp/${made.key}` } });
    });
    await openSettings(page, 'Clients');
    await page.getByRole('textbox', { name: 'Name of the app' }).fill('cursor at home');
    await page.keyboard.press('Enter');
    await page.getByRole('tab', { name: 'Cursor', selected: true }).waitFor();
    await expectAccessible(page);

    const variables = parseEnv(await copy('OpenAI client', 'variables'));
    const openai = new OpenAI({ baseURL: variables.OPENAI_BASE_URL, apiKey: variables.OPENAI_API_KEY });
    expect((await openai.models.list()).data.map(({ id }) => id)).toContain('box');
    const [url, bearer] = [`${world.stack.origin}/mcp`, `Bearer ${variables.OPENAI_API_KEY!}`];
    expect(JSON.parse(await copy('Cursor', 'mcp.json'))).toEqual({
      mcpServers: { orchestrator: { url, headers: { Authorization: bearer } } },
    });
    const command = `claude() { printf '%s|' "$@"; }; ${await copy('Claude Code', 'command')}`;
    expect(execFileSync('sh', ['-c', command], { encoding: 'utf8' })).toBe(
      `mcp|add|--transport|http|--scope|user|orchestrator|${url}|--header|Authorization: ${bearer}|`,
    );

    await page.getByRole('checkbox', { name: 'The app is on another computer' }).check();
    expect(await copy('Late', 'MCP URL')).toBe(`http://192.168.1.20:8787/mcp/${variables.OPENAI_API_KEY!}`);
  });
});
