import { AxeBuilder } from '@axe-core/playwright';
import { afterAll, afterEach, beforeAll, beforeEach, expect } from '@jest/globals';
import { type Browser, chromium, type BrowserContextOptions, type Locator, type Page } from 'playwright-core';
import type { Doors } from '../../support/doors.ts';
import { eventually } from '../../support/eventually.ts';
import { findTool } from './find-tool.ts';

export function launchBrowser() {
  return chromium.launch({ executablePath: findTool('chromium') });
}

/** A new profile, opened at the URL that the launcher prints. */
export async function openGui(
  browser: Browser,
  stack: Pick<Doors, 'origin' | 'token'>,
  options: BrowserContextOptions = {},
) {
  const context = await browser.newContext({ permissions: ['clipboard-read', 'clipboard-write'], ...options });
  context.setDefaultTimeout(15_000);
  const page = await context.newPage();
  page.on('console', (message) => {
    if (message.text().includes('Content Security Policy')) throw new Error(message.text());
  });
  await page.goto(`${stack.origin}/?token=${stack.token}`);
  return page;
}

/** One browser for the tests of a file, and a new profile for each. An error in the page fails its test. */
export function usePage(world: { stack: Doors }) {
  const gui = {} as { page: Page };
  let browser: Browser;
  let crashes: Error[];
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());
  beforeEach(async () => {
    crashes = [];
    gui.page = await openGui(browser, world.stack);
    gui.page.on('pageerror', (error) => crashes.push(error));
  });
  afterEach(async () => {
    await gui.page.context().close();
    expect(crashes).toEqual([]);
  });
  return gui;
}

export async function openSettings(page: Page, name: string) {
  await page.getByRole('link', { name: 'Settings', exact: true }).click();
  await page.getByRole('navigation', { name: 'Settings' }).getByRole('link', { name }).click();
}

/** In both themes, since contrast differs. */
export async function expectAccessible(page: Page) {
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  }
}

/** What a click puts on the clipboard, which it does a moment later. */
export async function copiedBy(button: Locator) {
  await button.page().evaluate("navigator.clipboard.writeText('')");
  await button.click();
  return eventually(async () => {
    const text = await button.page().evaluate<string>('navigator.clipboard.readText()');
    expect(text).not.toBe('');
    return text;
  });
}

export async function say(page: Page, message: string) {
  await page.getByRole('textbox', { name: 'Message' }).fill(message);
  await page.keyboard.press('Enter');
}

export function lastReply(page: Page) {
  return page.locator('article[aria-busy]').last();
}

export async function finishedReply(page: Page) {
  await lastReply(page).getByRole('button', { name: 'Copy reply' }).waitFor();
  return (await lastReply(page).locator('.markdown').innerText()).trim();
}
