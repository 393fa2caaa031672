// Takes the manual's pictures of the real GUI, with scripted models behind it.
// Given a folder, it also puts every page there, light and dark, narrow and wide.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { findTool } from './real/support/find-tool.ts';
import { ScriptedModel } from './support/scripted-model.ts';
import { calculator, scriptedTeam } from './support/scripted-team.ts';
import { repository, Stack } from './support/stack.ts';

const drafts: Record<string, string> = {
  'qwen3-14b':
    'Run **OSPF** in one area. Three sites converge in under a second with BFD, and there is little to configure.',
  'gemma-3-12b':
    'Use **OSPF** inside, and keep BGP for the two uplinks. Policy belongs at the edge, not between your own sites.',
  'llama-3.1-8b':
    'Static routes with tracking would do for now. They need editing at every site when a fourth one comes.',
};
const verdict = `Use **OSPF** between the sites, and BGP only towards the providers.

| Link | Protocol | Fails over in |
| --- | --- | --- |
| Site to site | OSPF with BFD | $3 \\times 300$ ms |
| Uplinks | BGP | The hold time |

\`\`\`yaml
ospf: { area: 0, bfd: true }
\`\`\``;

const [everyPageIn] = process.argv.slice(2);
/** Its path is in the pictures. If it exists, it is someone else's, and this fails. */
const project = join(tmpdir(), 'calculator');
mkdirSync(project);
const models = await Promise.all(
  Object.keys(drafts).map(async (name) => Object.assign(await ScriptedModel.start(), { models: [name] })),
);
const [first] = models as [ScriptedModel];
const stack = await Stack.start({
  backends: Object.fromEntries(
    models.map(({ baseUrl, models: [model = ''] }) => [
      model.replace(/\d*-.*/, ''),
      { type: 'llamacpp', baseUrl, model },
    ]),
  ),
});
const browser = await chromium.launch({ executablePath: findTool('chromium') });
const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, reducedMotion: 'reduce' });

const inWords = (text: string) => ({ text: text.split(/(?= )/), firstTokenMs: 300, paceMs: 20 });
const open = (path: string) => page.goto(`${stack.origin}/#/${path}`);
const take = async (name: string, folder = join(repository, 'docs', 'images')) => {
  await sleep(800);
  await page.screenshot({ path: join(folder, `${name}.png`) });
};
const ask = async (message: string) => {
  await page.getByRole('textbox', { name: 'Message' }).fill(message);
  await page.keyboard.press('Enter');
};

async function approval() {
  writeFileSync(join(project, 'divide.js'), 'export function divide(a, b) {\n  return a / b;\n}\n');
  const content =
    "export function divide(a, b) {\n  if (b === 0) throw new RangeError('Division by zero');\n  return a / b;\n}\n";
  first.willReply(
    { toolCalls: [{ name: 'read_file', arguments: { path: 'divide.js' } }] },
    { toolCalls: [{ name: 'write_file', arguments: { path: 'divide.js', content } }] },
    inWords('`divide` now throws a `RangeError` where it gave `Infinity`.'),
  );
  const { id } = await stack.call('chat_send', { message: 'Make divide refuse zero', pin: 'qwen', cwd: project });
  await open(`chat/${id}`);
  await page.getByText('Division by zero').waitFor();
  await take('approve');
}

async function team() {
  for (const model of models)
    model.respond = first.respond ?? scriptedTeam({ ...calculator, pace: { firstTokenMs: 900 } });
  const goal = 'A calculator with add and mul, and a check script';
  const { id } = await stack.call('run_team', { goal, cwd: project, test_command: '', wait: false });
  await open(`runs/${id}`);
  await page.getByText('Rejected: add subtracts.').waitFor();
  await take('runs');
  await stack.call('get_run', { run_id: id, wait: true });
}

async function debate() {
  for (const model of models) {
    model.reset();
    model.willReply(inWords(drafts[model.models[0]!]!));
    model.respond = () => inWords(verdict);
  }
  await open('');
  await ask('Plan the routing for three sites with two uplinks');
  await page.getByRole('button', { name: 'Copy reply' }).waitFor();
  await page.setViewportSize({ width: 1280, height: 900 });
  await take('chat');
  await page.setViewportSize({ width: 1280, height: 800 });
}

async function everyPage(folder: string) {
  mkdirSync(folder, { recursive: true });
  await page.getByRole('link', { name: 'Settings' }).click();
  await page.getByRole('navigation', { name: 'Settings' }).waitFor();
  const names = await page.evaluate<string[]>(
    "[...document.querySelectorAll('aside a')].map(({ hash }) => hash.slice(2))",
  );
  for (const name of names)
    for (const [colorScheme, width] of [
      ['light', 1280],
      ['dark', 1280],
      ['light', 380],
      ['dark', 380],
    ] as const) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 900 });
      await open(name);
      await take(`${name || 'chat'}-${colorScheme}-${width}`, folder);
    }
}

try {
  await stack.call('add_allowed_dir', { path: project });
  await page.goto(`${stack.origin}/?token=${stack.token}`);
  await approval();
  await team();
  await debate();
  await open('overview');
  await take('overview');
  await open('models');
  await sleep(2000);
  await take('local-models');
  if (everyPageIn) await everyPage(everyPageIn);
} finally {
  await browser.close();
  await stack.dispose();
  await Promise.all(models.map((model) => model.stop()));
  rmSync(project, { recursive: true });
}
