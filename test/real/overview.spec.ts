import { expect, test } from '@jest/globals';
import { serviceNames } from '@orchestrator/proto';
import { stringify } from 'yaml';
import { ScriptedModel } from '../support/scripted-model.ts';
import { oneBackend } from '../support/one-backend.ts';
import { launchApart } from '../support/services-apart.ts';
import { reaches, useWorkstation } from '../support/workstation.ts';
import { expectAccessible, launchBrowser, openGui } from './support/browser.ts';
import { describeWith } from './support/describe-with.ts';

describeWith(['chromium'], 'the Overview', () => {
  const world = useWorkstation();

  test('plots usage, stops and starts a model, and leads to what waits', async () => {
    await using teardown = new AsyncDisposableStack();
    const model = teardown.adopt(await ScriptedModel.start(), (started) => started.stop());
    const stack = await world.boot({ config: stringify(oneBackend(model)) });
    const page = await openGui(teardown.use(await launchBrowser()), stack);
    await page.getByRole('link', { name: 'Overview' }).click();
    await page.getByText('No model was called').waitFor();

    model.willReply({ text: ['One', ' two', ' three'], paceMs: 100 });
    await world.answer('box');
    await world.start('tiny');
    await (await stack.mcp()).call('stop_model', { backend_id: 'llamacpp-tiny' });
    const totals = page.getByRole('table', { name: 'Totals' }).getByRole('row', { name: /box/ });
    await totals.waitFor();
    const [calls, read, written, speed] = (await totals.getByRole('cell').allInnerTexts()).map(Number);
    expect([calls, read, written]).toEqual([1, 7, 3]);
    expect(speed).toBeGreaterThan(1);
    expect(await page.getByRole('img', { name: /Tokens a day/ }).textContent()).toMatch(/box, .*: 10 tokens/);
    expect(await page.getByRole('img', { name: /Tokens a second/ }).textContent()).toMatch(/box, .* tokens\/s/);

    const engine = page.getByRole('listitem', { name: 'llamacpp-tiny' });
    await engine.getByRole('button', { name: 'Stop' }).click();
    await reaches(stack, 'llamacpp-tiny', 'stopped');
    await engine.getByRole('button', { name: 'Start' }).click();
    await engine.getByText('Running').waitFor();
    await expectAccessible(page);
    await page.getByRole('link', { name: 'Review it' }).click();
    await page.getByRole('heading', { name: 'Approvals' }).waitFor();
  });

  test('names a service that is down, shows the rest, and sees it return', async () => {
    await using teardown = new AsyncDisposableStack();
    const run = await launchApart(world.stack, (step) => teardown.defer(step));
    await Promise.all(serviceNames.filter((name) => name !== 'router').map(run));
    const page = await openGui(teardown.use(await launchBrowser()), world.stack);
    await page.getByRole('link', { name: 'Overview' }).click();
    await page.getByRole('alert').getByText('router is down.').waitFor();
    await page.getByRole('group', { name: 'Memory' }).waitFor();
    await page.getByText('Nothing waits for you.').waitFor();
    await expectAccessible(page);

    await run('router');
    await page.getByRole('listitem', { name: 'router' }).getByText('Up').waitFor();
    await page.getByText('No model was called').waitFor();
  });
});
