// The time of each operation through each door, on a small store and on one ten times its size.
import type { Arguments, Operations } from '@orchestrator/proto';
import { ScriptedModel } from '../support/scripted-model.ts';
import { Stack } from '../support/stack.ts';
import { medianMs } from './quantile.ts';

const sizes = [
  { threads: 500, turns: 100 },
  { threads: 5000, turns: 1000 },
];

const model = await ScriptedModel.start();
const stack = await Stack.prepare({
  backends: { box: { type: 'llamacpp', baseUrl: model.baseUrl, model: 'scripted' } },
});
const rows: Record<string, Record<string, number>> = {};
const note = (row: string, column: string, ms: number) => ((rows[row] ??= {})[column] = ms);
try {
  await stack.launch();
  const message = 'A question of ordinary length. '.repeat(6);
  const long = await stack.call('chat_send', { message });
  let made = { threads: 1, turns: 1 };
  for (const size of sizes) {
    for (let n = made.threads; n < size.threads; n++) await stack.call('chat_send', { message });
    for (let n = made.turns; n < size.turns; n++) await stack.call('chat_send', { message, thread_id: long.id });
    made = size;
    model.reset();

    const mcp = await stack.mcp(stack.token);
    const calls: [string, keyof Operations, Arguments<Operations[keyof Operations]>][] = [
      ['chat_send, new thread', 'chat_send', { message }],
      ['chat_send, long thread', 'chat_send', { message, thread_id: long.id }],
      ['chat_get, long thread', 'chat_get', { thread_id: long.id }],
      ['chat_list', 'chat_list', {}],
      ['list_agents', 'list_agents', {}],
    ];
    for (const [row, name, input] of calls) {
      const viaCli = async () => {
        const cli = stack.cli(['call', name, JSON.stringify(input)]);
        if ((await cli.exited) !== 0) throw new Error(cli.output);
      };
      note(row, `REST ${size.threads}`, await medianMs(15, () => stack.call(name, input)));
      note(row, `MCP ${size.threads}`, await medianMs(15, () => mcp.call(name, input)));
      note(row, `CLI ${size.threads}`, await medianMs(3, viaCli));
    }
    await stack.launcher.end('SIGINT');
    note('start to ready', `CLI ${size.threads}`, await medianMs(1, () => stack.launch()));
  }
  const stores = sizes.map(({ threads, turns }) => `${threads} threads (the long one has ${turns} turns)`);
  console.log(`Median ms per call, with ${stores.join(' and ')}`);
  console.table(rows);
} finally {
  await Promise.all([stack.dispose(), model.stop()]);
}
