// The time from sending a message to receiving its first token, less that of asking the model server directly.
import { cpus } from 'node:os';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { ScriptedModel } from '../support/scripted-model.ts';
import { Stack } from '../support/stack.ts';
import { launchLiteLlm, peerVersions } from './peers.ts';
import { quantile } from './quantile.ts';
import { readUntil, send } from './timed-post.ts';

const { values } = parseArgs({
  options: { rounds: { type: 'string', default: '300' }, litellm: { type: 'string', default: peerVersions.litellm } },
});
const rounds = Number(values.rounds);
const [first, last] = ['FIRST-TOKEN', 'LAST-TOKEN'];
const filler = (length: number) => 'All work and no play. '.repeat(Math.ceil(length / 22)).slice(0, length);
const earlierAnswer = filler(1500);

interface Case {
  name: string;
  message: string;
  earlierTurns: number;
  /** The model's own time to its first token. */
  modelMs: number;
}
const cases: Case[] = [
  { name: 'new chat', message: 'Hello there', earlierTurns: 0, modelMs: 20 },
  { name: '20 turns in', message: filler(200), earlierTurns: 20, modelMs: 20 },
  { name: '100 KB message', message: filler(100_000), earlierTurns: 0, modelMs: 20 },
  // No engine is this quick. It shows the cost of storing the message, which otherwise overlaps the model's work.
  { name: 'new chat, instant model', message: 'Hello there', earlierTurns: 0, modelMs: 0 },
];

const model = await ScriptedModel.start();
const stack = await Stack.start({ backends: { box: { type: 'llamacpp', baseUrl: model.baseUrl, model: 'scripted' } } });
const peer = await launchLiteLlm(values.litellm, model.baseUrl, stack.home);
await peer.program.prints(/Uvicorn running/);
const asOwner = { authorization: `Bearer ${stack.token}` };

/** A contender makes ready, untimed, and returns the timed part: send, and say when the first token came. */
type Contender = (input: Case) => Promise<() => Promise<number>>;

const openAi =
  (baseUrl: string, name = 'scripted', headers = {}): Contender =>
  ({ message, earlierTurns }) => {
    const question = { role: 'user', content: message };
    const history = Array.from({ length: earlierTurns }, () => [
      question,
      { role: 'assistant', content: earlierAnswer },
    ]);
    const body = { model: name, stream: true, messages: [...history.flat(), question] };
    return Promise.resolve(
      async () => (await readUntil(await send(`${baseUrl}/chat/completions`, body, headers), first, last)).firstAt,
    );
  };

/** Each thread serves a few rounds, so the history is `earlierTurns` long or up to four turns longer. */
function threadSupply() {
  let current = { id: undefined as string | undefined, usesLeft: 0 };
  return async ({ message, earlierTurns }: Case) => {
    if (earlierTurns === 0) return undefined;
    if (current.usesLeft === 0) {
      current = { id: undefined, usesLeft: 5 };
      for (let turn = 0; turn < earlierTurns; turn++) {
        model.willReply({ text: [earlierAnswer] });
        current.id = (await stack.call('chat_send', { message, thread_id: current.id })).id;
      }
    }
    current.usesLeft--;
    return current.id;
  };
}
const threadFor = threadSupply();

const api: Contender = async (input) => {
  const thread_id = await threadFor(input);
  const events = await send(`${stack.origin}/api/events`, undefined, asOwner);
  await readUntil(events, '"sync"', '}\n\n');
  return async () => {
    const arriving = readUntil(events, first, '"run.ended"');
    await readText(await send(`${stack.origin}/api/chat`, { message: input.message, thread_id, wait: false }, asOwner));
    const { firstAt, text } = await arriving;
    events.destroy();
    if (!text.includes(last)) throw new Error(`The reply is not whole: ${text}`);
    return firstAt;
  };
};

const mcp: Contender = async (input) => {
  const params = {
    name: 'chat_send',
    arguments: { message: input.message, thread_id: await threadFor(input) },
    _meta: { progressToken: 1 },
  };
  const headers = { ...asOwner, 'mcp-protocol-version': '2025-03-26' };
  return async () => {
    const response = await send(
      `${stack.origin}/mcp`,
      { jsonrpc: '2.0', id: 1, method: 'tools/call', params },
      headers,
    );
    const { firstAt, text } = await readUntil(response, first, '"result"');
    if (!text.includes(last)) throw new Error(`The reply is not whole: ${text}`);
    return firstAt;
  };
};

const contenders = {
  direct: openAi(model.baseUrl),
  [peer.name]: openAi(peer.baseUrl),
  '/api': api,
  '/mcp': mcp,
  '/v1': openAi(`${stack.origin}/v1`, 'box', asOwner),
};

/** Contenders take turns within each round, so that a busy moment hits them all. The first third warms up. */
async function measure(input: Case) {
  const samples = Object.fromEntries(Object.keys(contenders).map((name) => [name, [] as number[]]));
  for (let round = -Math.ceil(rounds / 2); round < rounds; round++) {
    for (const [name, contender] of Object.entries(contenders)) {
      const timed = await contender(input);
      model.reset();

      model.willReply({ text: [first, ' and ', last], firstTokenMs: input.modelMs, paceMs: 10 });
      // Lets the previous contender finish its housekeeping.
      await sleep(10);
      const startedAt = performance.now();
      const elapsed = (await timed()) - startedAt;
      if (round >= 0) samples[name]!.push(elapsed);
    }
  }
  const added = (name: string, share: number) => quantile(samples[name]!, share) - quantile(samples.direct!, share);
  return Object.keys(contenders)
    .slice(1)
    .map((name) => ({
      case: input.name,
      through: name,
      'added p50 (ms)': Number(added(name, 0.5).toFixed(2)),
      'added p95 (ms)': Number(added(name, 0.95).toFixed(2)),
      "share of the peer's p50": Number((added(name, 0.5) / added(peer.name, 0.5)).toFixed(2)),
    }));
}

try {
  console.log(`Time added before the first token: ${rounds} rounds on ${cpus().length} x ${cpus()[0]?.model ?? 'CPU'}`);
  const rows = [];
  for (const input of cases) rows.push(...(await measure(input)));
  console.table(rows);
} finally {
  await Promise.all([peer.program.end(), stack.dispose(), model.stop()]);
}
