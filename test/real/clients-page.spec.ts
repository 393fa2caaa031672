import { AxeBuilder } from '@axe-core/playwright';
import { expect, test } from '@jest/globals';
import { LateClient } from '../support/late-client.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';
import { launchBrowser, openGui, openSettings } from './support/browser.ts';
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
      await page.getByRole('region', { name: 'New key' }).getByRole('button', { name: 'Copy MCP URL' }).click();
      const late = new LateClient(await page.evaluate<string>('navigator.clipboard.readText()'));
      expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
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
});
