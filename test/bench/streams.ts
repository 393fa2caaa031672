// Long streams: a real engine's pace through us, and our memory under many at once.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { startLlamaServer } from '../real/support/engines.ts';
import { writeRecitingModel } from '../real/support/reciting-model.ts';
import { scratchFolder } from '../support/stack.ts';
import { complete, count, type Endpoint } from './completions.ts';
import { countTo, startCountingModel } from './counting-model.ts';
import { npmStart, prepareStack } from './our-gateway.ts';
import { totalOf } from './processes.ts';
import { quantile } from './quantile.ts';

// `--gguf <file>` takes a real model in place of a generated one, and `--minutes 0` leaves out the many streams.
const { values } = parseArgs({ options: { gguf: { type: 'string' }, minutes: { type: 'string', default: '10' } } });

async function inFrontOf(upstream: Endpoint, teardown: AsyncDisposableStack) {
  const stack = teardown.adopt(await prepareStack(upstream), (prepared) => prepared.dispose());
  const ours = npmStart(stack);
  await ours.program.prints(/MCP +http/);
  return { stack, ours };
}

async function enginePace() {
  await using teardown = new AsyncDisposableStack();
  const folder = teardown.adopt(scratchFolder('bench'), (path) => rmSync(path, { recursive: true }));
  const gguf = values.gguf ?? join(folder, 'reciter.gguf');
  if (!values.gguf) writeRecitingModel(gguf);
  const { port } = teardown.adopt(await startLlamaServer(gguf), ({ program }) => program.end());
  const direct = { name: 'direct', baseUrl: `http://127.0.0.1:${port}/v1`, model: 'reciter' };
  const { ours } = await inFrontOf(direct, teardown);
  const fields = { stream: true, max_tokens: 128, ignore_eos: true, temperature: 0 };
  const ask = (endpoint: Endpoint) => complete(endpoint, 'Tell a long story.', fields);
  // The first answer fills the engine's cache, which can change the text.
  await ask(ours);
  const rates = { direct: [] as number[], ours: [] as number[] };
  for (let round = 0; round < 15; round++) {
    const [plain, relayed] = [await ask(direct), await ask(ours)];
    if (plain.pieces.join('') !== relayed.pieces.join('')) throw new Error('The two replies differ.');
    rates.direct.push((1000 * fields.max_tokens) / plain.wholeMs);
    rates.ours.push((1000 * fields.max_tokens) / relayed.wholeMs);
  }
  const share = quantile(
    rates.ours.map((rate, round) => rate / rates.direct[round]!),
    0.5,
  );
  const [plain, relayed] = [rates.direct, rates.ours].map((own) => quantile(own, 0.5).toFixed(1));
  console.log(
    `Tokens/s from llama-server: ${plain!} direct, ${relayed!} through us. Median share: ${share.toFixed(3)}`,
  );
}

/** Half of them through `/v1` and half as stored chats, each 20 seconds long at 20 tokens a second. */
async function manyAtOnce(streams: number, minutes: number) {
  await using teardown = new AsyncDisposableStack();
  const model = teardown.adopt(await startCountingModel(), ({ program }) => program.end());
  const { stack, ours } = await inFrontOf(model, teardown);
  const [tokens, paceMs] = [400, 50];
  const chat = async () => {
    const { id } = await stack.call('chat_send', { message: `${tokens} ${paceMs}`, pin: 'box' });
    const { content } = (await stack.settled(id)).messages.at(-1)!;
    if (content !== countTo(tokens).join('')) throw new Error(`A chat's reply is not whole: ${content}`);
  };
  const endAt = Date.now() + minutes * 60_000;
  let whole = 0;
  const clients = Array.from({ length: streams }, async (_, index) => {
    await sleep((index * tokens * paceMs) / streams);
    for (; Date.now() < endAt; whole++) await (index % 2 ? chat() : count(ours, tokens, { stream: true, paceMs }));
  });
  const byMinute: string[] = [];
  const watch = async () => {
    while (byMinute.length < minutes) {
      await sleep(60_000);
      byMinute.push(totalOf(ours.program, 'residentMiB').toFixed(0));
    }
  };
  await Promise.all([...clients, watch()]);
  console.log(`${streams} streams at once: ${whole} whole replies. MiB after each minute: ${byMinute.join(', ')}`);
}

await enginePace();
if (Number(values.minutes) > 0) await manyAtOnce(200, Number(values.minutes));
