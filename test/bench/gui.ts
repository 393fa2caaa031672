// The GUI in Chromium: what its first screen loads, how long a thread takes to open, and how it bears a fast debate.
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { chromium, type Page } from 'playwright-core';
import { findTool } from '../real/support/find-tool.ts';
import { ScriptedModel } from '../support/scripted-model.ts';
import { Stack } from '../support/stack.ts';
import { quantile } from './quantile.ts';

const answerOf = (n: number) => `### Step ${n}

The **area** must match on both ends, or the \`hello\` packets are dropped and no adjacency forms.

1. Check the interface
2. Compare the timers

| Timer | Default |
| --- | --- |
| hello | 10 s |

\`\`\`python
for peer in peers:
    print(peer.area, ${n})
\`\`\`

`;

const model = await ScriptedModel.start();
model.models = ['a', 'b', 'c'];
const stack = await Stack.start({
  backends: Object.fromEntries(model.models.map((id) => [id, { type: 'vllm', baseUrl: model.baseUrl, model: id }])),
});
const browser = await chromium.launch({ executablePath: findTool('chromium') });
try {
  const page = await browser.newPage();
  console.log(`JavaScript of the first screen: ${await firstScreen(page)} KB gzipped`);
  await openThreads(page);
  const debates = [];
  for (let run = 0; run < 3; run++) debates.push(await debate(page));
  console.table(debates);
} finally {
  await browser.close();
  await stack.dispose();
  await model.stop();
}

/** All that is fetched until the page has been idle for a second. */
async function firstScreen(page: Page) {
  const scripts: Promise<Buffer>[] = [];
  page.on('response', (response) => {
    if (response.url().endsWith('.js')) scripts.push(response.body());
  });
  await page.goto(`${stack.origin}/?token=${stack.token}`);
  await page.getByText('What are we working on?').waitFor();
  await sleep(1000);
  page.removeAllListeners('response');
  return Math.round((await Promise.all(scripts)).reduce((sum, body) => sum + gzipSync(body).length, 0) / 1000);
}

/** From the change of address to the frame after the last answer is in the page. */
async function openThreads(page: Page) {
  const samples = new Map([20, 2000, 20_000].map((messages) => [messages, [] as number[]]));
  for (const messages of samples.keys())
    for (let before = 0; before < messages / 2; before += 1000) {
      const turns = Array.from({ length: Math.min(1000, messages / 2) }, (_, n) => ({
        message: `Why is neighbour ${n} down?`,
        createdAt: n,
        replies: [{ content: answerOf(before + n + 1), createdAt: n }],
      }));
      await stack.call('import_chat', {
        id: `of-${messages}`,
        title: 'OSPF',
        createdAt: 0,
        updatedAt: 1,
        turns_before: before,
        turns,
      });
    }
  for (let round = 0; round < 15; round++)
    for (const [messages, times] of samples) {
      await page.getByRole('link', { name: 'New chat' }).click();
      await sleep(300);
      times.push(
        await page.evaluate<number>(`(async () => {
          const startedAt = performance.now();
          location.hash = '#/chat/of-${messages}';
          const frame = () => new Promise(requestAnimationFrame);
          while (!document.querySelector('[data-turn="${messages / 2}"] table')) await frame();
          await frame();
          return performance.now() - startedAt;
        })()`),
      );
    }
  const median = (messages: number) => quantile(samples.get(messages)!, 0.5);
  console.table(
    [...samples.keys()].map((messages) => ({
      messages,
      'opens in, ms': Math.round(median(messages)),
      ratio: Number((median(messages) / median(20)).toFixed(2)),
    })),
  );
}

/** Chromium's own trace gives every task of the page's main thread, from Enter to the end of the final answer. */
async function debate(page: Page) {
  const tokens = 2000;
  model.respond = ({ model: id }) => ({
    text: Array.from({ length: 40 }, (_, n) => `Speaker ${id} says ${id.repeat(4)}${n}.\n\n${answerOf(n)}`)
      .join('')
      .match(/[^]{1,4}/g)!
      .slice(0, tokens),
    paceMs: 5,
  });
  await page.getByRole('link', { name: 'New chat' }).click();
  await page.getByRole('button', { name: /^Backend/ }).click();
  await page.getByRole('menuitemradio', { name: /^Debate/ }).click();
  await page.getByRole('textbox', { name: 'Message' }).fill('Plan the move to OSPF');
  await sleep(500);
  await browser.startTracing(page, { categories: ['disabled-by-default-devtools.timeline', '__metadata'] });
  await page.keyboard.press('Enter');
  // Asking the page would be work for it.
  await sleep(1000);
  const { messages } = await stack.settled((await stack.call('chat_list', {}))[0]!.id, 120_000);
  await sleep(500);
  const { traceEvents } = JSON.parse((await browser.stopTracing()).toString()) as {
    traceEvents: { name: string; pid: number; tid: number; dur?: number; args: { name?: string } }[];
  };
  const main = traceEvents.filter(({ args }) => args.name === 'CrRendererMain').map(({ pid, tid }) => `${pid} ${tid}`);
  const tasks = traceEvents.flatMap(({ name, pid, tid, dur }) =>
    name === 'RunTask' && dur && main.includes(`${pid} ${tid}`) ? dur / 1000 : [],
  );
  const drafts = messages.filter(({ phase }) => phase === 'debate');
  return {
    speakers: drafts.length,
    'tokens/s each': Math.round(Math.min(...drafts.map(({ tokensPerSecond = 0 }) => tokensPerSecond))),
    tasks: tasks.length,
    'longest, ms': Math.round(quantile(tasks, 1 - 0.5 / tasks.length)),
    'over 50 ms': tasks.filter((ms) => ms > 50).length,
  };
}
