// Each operation through each door, on a new store and on one with 200,000 messages. `--compose` needs root.
import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { composeUp } from '../real/support/compose-stack.ts';
import { run } from '../real/support/docker-engine.ts';
import { ScriptedModel } from '../support/scripted-model.ts';
import { repository, Stack } from '../support/stack.ts';
import { type Recipe, recipesFor } from './calls.ts';
import { copyThread } from './large-store.ts';
import { medianMs, quantile } from './quantile.ts';

const { values } = parseArgs({ options: { compose: { type: 'boolean' }, only: { type: 'string', default: '' } } });
const threads = 10_000;

await using teardown = new AsyncDisposableStack();
const model = teardown.adopt(await ScriptedModel.start(), (started) => started.stop());
const backends = {
  box: { type: 'llamacpp', baseUrl: model.baseUrl, model: 'scripted' },
};

async function inOneProcess() {
  const stack = teardown.adopt(await Stack.start({ backends }), (started) => started.dispose());
  return { stack, home: stack.home, env: stack.env };
}
const { stack, home, env } = await (values.compose ? composeUp({ backends }, teardown) : inOneProcess());
const cwd = join(home, 'workspace', 'project');
for (const folder of [cwd, join(cwd, '..', 'others')]) mkdirSync(folder, { recursive: true });
// Under compose, the services are another user.
chmodSync(cwd, 0o777);
const { recipes, tenTurns } = await recipesFor(stack, model, cwd);
const mcp = await stack.mcp(stack.token);

type Door = (name: Recipe[0], input: never) => Promise<unknown>;
const doors: Record<string, [Door, times: number]> = {
  REST: [(name, input) => stack.call(name, input), 15],
  MCP: [(name, input) => mcp.call(name, input), 15],
  CLI: [
    (name, input) =>
      run(process.execPath, [join(repository, 'dist', 'cli.js'), 'call', name, JSON.stringify(input)], {
        env,
        maxBuffer: Infinity,
      }),
    3,
  ],
};

async function timeAll(some: typeof doors) {
  const rows: Record<string, Record<string, number>> = {};
  for (const [name, prepare, variant] of recipes.filter(([own]) => new RegExp(values.only).test(own))) {
    for (const [door, [call, times]] of Object.entries(some)) {
      const samples = [];
      while (samples.length < times) {
        const input = (await prepare()) as never;
        samples.push(await medianMs(1, () => call(name, input)));
      }
      (rows[variant ? `${name}, ${variant}` : name] ??= {})[door] = quantile(samples, 0.5);
    }
    model.chats.length = 0;
  }
  return rows;
}

// Warms it up, and leaves the few hundred chats that a new store is taken to have.
await timeAll({ REST: doors.REST! });
const small = await timeAll(doors);
copyThread(join(home, '.orchestrator', 'services', 'router', 'router.db'), tenTurns, threads);
const indexingMs = await medianMs(1, async () => {
  while ((await stack.call('search_runs', { query: 'word1' })).note);
});
const large = await timeAll(doors);

console.log(
  `Median ms ${values.compose ? 'under compose' : 'in one process'}, and with ${threads} more threads of 20 messages`,
);
console.table(
  Object.fromEntries(
    Object.entries(small).map(([row, before]) => {
      const after = large[row]!;
      const pairs = Object.keys(doors).flatMap((door) => [
        [door, before[door]],
        [`${door}, large`, after[door]],
      ]);
      return [row, { ...Object.fromEntries(pairs), 'REST ratio': Number((after.REST! / before.REST!).toFixed(2)) }];
    }),
  ),
);
console.log(`The first searches took ${indexingMs} ms to index the copied threads.`);
