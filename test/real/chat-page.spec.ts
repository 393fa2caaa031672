import { randomInt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { eventually } from '../support/eventually.ts';
import { png } from '../support/picture.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';
import { expectAccessible, finishedReply, lastReply, openSettings, say, usePage } from './support/browser.ts';
import { describeWith } from './support/describe-with.ts';

describeWith(['chromium'], 'the chat page', () => {
  const world = useScriptedStack(({ baseUrl }) => ({
    backends: {
      box: { type: 'llamacpp', baseUrl, model: 'scripted' },
      cloud: { type: 'openai', baseUrl, model: 'remote', nickname: 'Cloud' },
    },
  }));
  const gui = usePage(world);

  const button = (name: string) => gui.page.getByRole('button', { name, exact: true });
  const composer = () => gui.page.getByRole('textbox', { name: 'Message' });
  const lastPrompt = () => world.model.chats.at(-1)!.body.messages.map(({ content }) => content);
  const shown = () => gui.page.locator('article[aria-label=You], article .markdown').allInnerTexts();
  const shows = (...texts: string[]) => eventually(async () => expect(await shown()).toEqual(texts));

  test('an edit and a retry are versions behind a pager, and the chat goes on from the one shown', async () => {
    const { page } = gui;
    await say(page, 'One');
    await finishedReply(page);
    await composer().press('ArrowUp');
    await page.getByRole('textbox', { name: 'Your edit' }).fill('Uno');
    await page.keyboard.press('Enter');
    await shows('Uno', 'You said: Uno');

    world.model.willReply({ text: ['From afar'] });
    await button('Try another model').click();
    await expectAccessible(page);
    await page.getByRole('menuitemradio', { name: /remote Cloud/ }).click();
    await shows('Uno', 'From afar');
    expect(world.model.chats.at(-1)!.body).toMatchObject({ model: 'remote', messages: [{ content: 'Uno' }] });
    await page.getByText('3 / 3').waitFor();

    await button('Previous version').click();
    await page.getByText('2 / 3').waitFor();
    await page.keyboard.press('Enter');
    await shows('One', 'You said: One');
    await say(page, 'Two');
    await shows('One', 'You said: One', 'Two', 'You said: Two');
    expect(lastPrompt()).toEqual(['One', 'You said: One', 'Two']);
  });

  test('files and a long paste are attached, outlast a reload with the draft, and go along on a retry', async () => {
    const { page } = gui;
    const photo = png(2400, () => randomInt(0, 8));
    await page.locator('input[type=file]').setInputFiles({ name: 'photo.png', mimeType: 'image/png', buffer: photo });
    await button('Remove photo.png').waitFor();
    await page.evaluate(`navigator.clipboard.writeText('log line\\n'.repeat(500))`);
    await composer().press('Control+V');
    await button('Remove Pasted text.txt').waitFor();
    await composer().fill('Why?');
    await expectAccessible(page);
    await page.reload();
    await eventually(async () => expect(await composer().inputValue()).toBe('Why?'));

    world.model.respond = () => ({ text: ['Because'] });
    await composer().press('Enter');
    await finishedReply(page);
    await page.getByRole('img', { name: 'photo.png' }).waitFor();
    const [[image, text]] = lastPrompt() as unknown as [[{ image_url: { url: string } }, { text: string }]];
    expect(image.image_url.url).toMatch(/^data:image\/jpeg/);
    expect(text.text).toContain('log line\n'.repeat(500));
    await button('Try again').click();
    await eventually(() => expect(world.model.chats).toHaveLength(2));
    expect(lastPrompt()).toEqual([[image, text]]);
  });

  test('a file that is refused comes back with its message', async () => {
    const { page } = gui;
    await page
      .locator('input[type=file]')
      .setInputFiles({ name: 'a.pdf', mimeType: 'application/pdf', buffer: Buffer.from('%PDF-1.7') });
    await button('Remove a.pdf').waitFor();
    await say(page, 'Read it');
    await page.getByRole('alert').getByText('a.pdf is a PDF file').waitFor();
    expect([await composer().inputValue(), await button('Remove a.pdf').count()]).toEqual(['Read it', 1]);
  });

  test('the local-only switch keeps a chat from the cloud', async () => {
    const { page } = gui;
    await say(page, 'Secret');
    await finishedReply(page);
    await page.getByRole('switch', { name: 'Local only' }).click();
    await expectAccessible(page);
    await button('Keep it local').click();
    await page.getByRole('switch', { name: 'Local only', checked: true }).waitFor();
    await say(page, '@cloud More');
    await page.locator('article[aria-busy=false]').nth(1).waitFor();
    expect(world.model.chats.map(({ body }) => body.model)).not.toContain('remote');
  });

  test('a new chat that is local only stays so through a reload', async () => {
    const { page } = gui;
    await page.getByRole('switch', { name: 'Local only' }).click();
    await page.reload();
    await say(page, '@cloud Secret');
    await page.locator('article[aria-busy=false]').waitFor();
    expect(world.model.chats.map(({ body }) => body.model)).not.toContain('remote');
  });

  test('two tabs share a draft', async () => {
    await composer().fill('First');
    const other = await gui.page.context().newPage();
    await other.goto(gui.page.url());
    const theirs = other.getByRole('textbox', { name: 'Message' });
    await eventually(async () => expect(await theirs.inputValue()).toBe('First'));
    await theirs.fill('Second');
    await eventually(async () => expect(await composer().inputValue()).toBe('Second'));
  });

  test('a stopped debate can be tried again, the focus stays nearby, and Settings leads back to it', async () => {
    const { page } = gui;
    world.model.willReply({ text: ['A', 'B'], holdAfter: 1 }, { text: ['C', 'D'], holdAfter: 1 });
    await say(page, '@debate Which?');
    await eventually(() => expect(world.model.chats).toHaveLength(2));
    await button('Stop').click();
    await button('Try again').press('Enter');
    await page.getByText('2 / 2').waitFor();
    await page.locator('main :focus').waitFor();

    const chat = page.url();
    await openSettings(page, 'Backends');
    await page.getByRole('link', { name: 'Back to chat' }).click();
    await page.waitForURL(chat);
  });

  test('by keyboard alone, a chat is renamed, exported, left, and found again at an early turn', async () => {
    const { page } = gui;
    const turns = Array.from({ length: 130 }, (_, n) => ({
      message: n === 4 ? 'About the spanning tree' : `Question ${n}`,
      createdAt: n,
      replies: [{ content: `Answer ${n}`, createdAt: n }],
    }));
    await world.stack.call('import_chat', { id: 'long', title: 'A long one', createdAt: 0, updatedAt: 1, turns });
    await page.reload();
    const command = async (words: string, option: RegExp) => {
      await composer().waitFor();
      await page.keyboard.press('Control+k');
      await page.getByRole('combobox').fill(words);
      await page.getByRole('option', { name: option, selected: true }).waitFor();
      await page.keyboard.press('Enter');
    };
    await command('long one', /A long one/);
    await page.getByText('Answer 129').waitFor();
    expect(await shown()).toHaveLength(20);

    await command('rename', /Rename/);
    await page.getByRole('textbox', { name: 'Title' }).waitFor();
    await page.keyboard.type('Switching\n');
    await page.getByRole('link', { name: 'Switching' }).waitFor();
    const [download] = await Promise.all([page.waitForEvent('download'), command('export mark', /Markdown/)]);
    expect(download.suggestedFilename()).toBe('Switching.md');
    expect(readFileSync(await download.path(), 'utf8').match(/^Answer \d+$/gm)).toHaveLength(130);

    await page.keyboard.press('Control+Shift+o');
    await page.getByText('What are we working on?').waitFor();
    await command('spanning tr', /About the spanning tree/);
    await eventually(async () =>
      expect((await page.getByText('About the spanning tree').boundingBox())?.y).toBeLessThan(120),
    );
    expect((await page.getByText('About the spanning tree').boundingBox())?.y).toBeGreaterThan(0);
    await page.keyboard.press('Control+k');
    await page.getByRole('option').first().waitFor();
    await expectAccessible(page);
  });

  test('a question is lifted to the top, and scrolling up ends following', async () => {
    const { page } = gui;
    const long = 'A line.\n\n'.repeat(60);
    world.model.willReply({ text: [long] }, { text: ['Short.\n\n', long, 'The end.'], holdAfter: 1 });
    await say(page, 'First');
    await finishedReply(page);
    await say(page, 'Second');
    await page.getByText('Short.').waitFor();
    const top = async () => (await page.getByRole('article', { name: 'You' }).last().boundingBox())!.y;
    await eventually(async () => expect(await top()).toBeLessThan(100));

    await page
      .getByRole('region', { name: 'Messages' })
      .evaluate((region: { scrollTop: number }) => (region.scrollTop -= 200));
    await button('Jump to the latest message').waitFor();
    const before = await top();
    world.model.chats[1]!.release();
    await finishedReply(page);
    expect(await top()).toBe(before);
    await button('Jump to the latest message').click();
    await eventually(async () => expect(await top()).toBeLessThan(0));
  });

  test('maths is drawn, and cannot link or load anything', async () => {
    const { page } = gui;
    world.model.willReply({ text: [String.raw`For $5, $x^2$ and $$\href{https://example.com}{y}$$ and $\nonsense$`] });
    await say(page, 'Sum');
    await lastReply(page).locator('msup').waitFor({ state: 'attached' });
    expect(await finishedReply(page)).toMatch(/^For \$5, [^]*\\nonsense$/);
    expect(await lastReply(page).locator('[href]').count()).toBe(0);
  });

  test('a theme and live speed are kept by the browser, and a second tab shows the same text once', async () => {
    const { page } = gui;
    await openSettings(page, 'Theme and chat');
    await expectAccessible(page);
    await page.getByRole('radio', { name: 'Dark' }).check();
    await page.getByRole('checkbox', { name: /tokens\/s/ }).check();
    await page.getByRole('link', { name: 'Back to chat' }).click();
    const words = Array.from({ length: 60 }, (_, n) => ` word${n}`);
    world.model.willReply({ text: words, paceMs: 40, holdAfter: 40 });
    await say(page, 'Count');
    await lastReply(page)
      .getByText(/about \d+ tokens\/s/)
      .waitFor();

    const tab = await page.context().newPage();
    await tab.goto(page.url());
    await lastReply(tab).getByText('word39').waitFor();
    world.model.chats[0]!.release();
    expect([await finishedReply(page), await finishedReply(tab)]).toEqual([
      words.join('').trim(),
      words.join('').trim(),
    ]);
    expect(await tab.locator('html').getAttribute('data-theme')).toBe('dark');
  });
});
