// Each operation through each door, on a new store and on one with 200,000 messages. `--compose` needs root.
// `--host` times those that reach engines and the Hub instead, in one process.
import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { composeUp, startComposeHost } from '../real/support/compose-stack.ts';
import { run } from '../real/support/docker-engine.ts';
import { oneBackend } from '../support/one-backend.ts';
import { ScriptedHub } from '../support/scripted-hub.ts';
import { ScriptedModel } from '../support/scripted-model.ts';
import { repository, Stack } from '../support/stack.ts';
import { recipesFor } from './calls.ts';
import { equip, hostRecipesFor } from './host-calls.ts';
import { copyThread } from './large-store.ts';
import { hasNetwork, rerunOnLoopbackAlone } from './loopback-alone.ts';
import { medianMs, quantile } from './quantile.ts';
import type { Recipe } from './recipe.ts';

const { values } = parseArgs({
  options: { compose: { type: 'boolean' }, host: { type: 'boolean' }, only: { type: 'string', default: '' } },
});
const threads = 10_000;
const times = values.host ? { REST: 5, MCP: 5, CLI: 3 } : { REST: 15, MCP: 15, CLI: 3 };
type Door = keyof typeof times;

// Ollama has a port of its own, which the user's may hold.
if (values.host && hasNetwork) rerunOnLoopbackAlone();

await using teardown = new AsyncDisposableStack();
const docker = values.compose && (await startComposeHost(teardown));

async function inOneProcess(model: ScriptedModel) {
  const stack = teardown.adopt(await Stack.prepare(oneBackend(model)), (started) => started.dispose());
  const hub = values.host && teardown.adopt(await ScriptedHub.start(), (started) => started.stop());
  if (hub) equip(stack, hub);
  await stack.launch();
  teardown.defer(() => stack.launcher.end('SIGINT'));
  return { stack, home: stack.home, env: stack.env, ...(hub && { recipes: hostRecipesFor(stack, hub) }) };
}

async function startSite(name: string) {
  const model = teardown.adopt(await ScriptedModel.start(), (started) => started.stop());
  const site = await (docker ? composeUp(docker, name, oneBackend(model)) : inOneProcess(model));
  const { stack, home, env } = site;
  const cwd = join(home, 'workspace', 'project');
  mkdirSync(cwd, { recursive: true });
  // Under compose, the services are another user.
  chmodSync(cwd, 0o777);
  let [token, mcp] = [stack.token, await stack.mcp(stack.token)];
  const keepSignedIn = async () => {
    if (token !== stack.token) [token, mcp] = [stack.token, await stack.mcp(stack.token)];
  };
  const cli = join(repository, 'dist', 'cli.js');
  const doors: Record<Door, (operation: Recipe[0], input: Awaited<ReturnType<Recipe[1]>>) => Promise<unknown>> = {
    REST: (operation, input) => stack.call(operation, input),
    MCP: (operation, input) => mcp.call(operation, input),
    CLI: (operation, input) =>
      run(process.execPath, [cli, 'call', operation, JSON.stringify(input)], { env, maxBuffer: Infinity }),
  };
  return { doors, keepSignedIn, ...(await recipesFor(stack, model, cwd)), ...site };
}

const [small, large] = [await startSite('small'), await startSite('large')];
copyThread(join(large.home, '.orchestrator', 'services', 'router', 'router.db'), large.tenTurns, threads);
const indexingMs = await medianMs(1, async () => {
  while ((await large.stack.call('search_runs', { query: 'word1' })).note);
});

/** The stores take turns, so that a busy moment hits both. */
async function time(recipe: number, door: Door) {
  const samples: [number[], number[]] = [[], []];
  while (samples[1].length < times[door]) {
    for (const [index, { recipes, doors, keepSignedIn }] of [small, large].entries()) {
      const [operation, prepare] = recipes[recipe]!;
      const input = await prepare();
      await keepSignedIn();
      samples[index]!.push(await medianMs(1, () => doors[door](operation, input)));
    }
  }
  return [quantile(samples[0], 0.5), quantile(samples[1], 0.5)] as const;
}

const chosen = [...small.recipes.entries()].filter(([, [operation]]) => new RegExp(values.only).test(operation));
// Warms them up, and leaves the few hundred chats that the new store is taken to have.
for (const [recipe] of chosen) await time(recipe, 'REST');
const rows: Record<string, Record<string, number>> = {};
for (const [recipe, [operation, , variant]] of chosen) {
  const row: Record<string, number> = (rows[variant ? `${operation}, ${variant}` : operation] = {});
  for (const door of ['REST', 'MCP', 'CLI'] as const) [row[door], row[`${door}, large`]] = await time(recipe, door);
  row['REST ratio'] = Number((row['REST, large']! / row.REST!).toFixed(2));
}

console.log(
  `Median ms ${docker ? 'under compose' : 'in one process'}, and with ${threads} more threads of 20 messages`,
);
console.table(rows);
console.log(`The first searches took ${indexingMs} ms to index the copied threads.`);
