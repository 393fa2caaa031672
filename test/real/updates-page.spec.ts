import { expect, test } from '@jest/globals';
import { ScriptedHub } from '../support/scripted-hub.ts';
import { Stack } from '../support/stack.ts';
import { expectAccessible, launchBrowser, openGui, openSettings } from './support/browser.ts';
import { describeWith } from './support/describe-with.ts';

const installer = `Late-0.2.0-linux-${process.arch === 'x64' ? 'x86_64' : process.arch}.AppImage`;

describeWith(['chromium'], 'the Updates page', () => {
  test('asks for releases only on request, and downloads only after a confirmation', async () => {
    await using teardown = new AsyncDisposableStack();
    const hub = teardown.adopt(await ScriptedHub.start(), (started) => started.stop());
    hub.addRelease('Unaware-Kerbin/late', 'v0.2.0', { [installer]: 'installer' }, { notes: 'Now **faster**.' });
    const stack = teardown.adopt(await Stack.start({ env: hub.env }), (started) => started.dispose());
    const page = await openGui(teardown.use(await launchBrowser()), stack);
    await openSettings(page, 'Updates');
    const late = page.getByRole('region', { name: 'Late', exact: true });
    await late.getByText('not checked').waitFor();
    expect(hub.requests).toEqual([]);

    await page.getByRole('button', { name: 'Check for updates' }).click();
    await late.getByText('Now faster.').waitFor();
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Update Late' }).click();
    await page.getByRole('alertdialog').getByText(installer).waitFor();
    expect(hub.bytesSent).toBe(0);
    await page.getByRole('alertdialog').getByRole('button', { name: 'Download' }).click();
    await late.getByText('matches its SHA-256').waitFor();
  });
});
