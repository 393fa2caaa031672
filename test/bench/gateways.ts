// `/v1` against Portkey and LiteLLM, in front of one model server. They take turns, so that a busy moment hits them all.
import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { eventually } from '../support/eventually.ts';
import { count, type Endpoint } from './completions.ts';
import { startCountingModel } from './counting-model.ts';
import { hasNetwork, rerunOnLoopbackAlone } from './loopback-alone.ts';
import { npmStart, prepareStack } from './our-gateway.ts';
import { type Gateway, installLiteLlm, installPortkey, launchLiteLlm, launchPortkey, peerVersions } from './peers.ts';
import { processesOf, totalOf } from './processes.ts';
import { quantile } from './quantile.ts';

const { values } = parseArgs({
  options: {
    litellm: { type: 'string', default: peerVersions.litellm },
    portkey: { type: 'string', default: peerVersions.portkey },
  },
});
const shortReply = 10;
const longReply = 20_000;
const idleMs = 30_000;

await using teardown = new AsyncDisposableStack();
const model = teardown.adopt(await startCountingModel(), ({ program }) => program.end());
const stack = teardown.adopt(await prepareStack(model), (prepared) => prepared.dispose());
installLiteLlm(values.litellm);
installPortkey(values.portkey);

if (hasNetwork) {
  await teardown.disposeAsync();
  rerunOnLoopbackAlone();
}

/** The median of each contender's figures over several rounds. */
async function inTurns<Contender>(
  contenders: Contender[],
  rounds: number,
  measure: (one: Contender) => Promise<number>,
) {
  const samples = contenders.map((): number[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, contender] of contenders.entries()) samples[index]!.push(await measure(contender));
  return samples.map((own) => quantile(own, 0.5));
}

async function addedMs(gateways: Endpoint[], stream: boolean) {
  const [direct = 0, ...through] = await inTurns([model, ...gateways], 300, async (endpoint) => {
    // Lets the last contender finish its housekeeping.
    await sleep(3);
    return (await count(endpoint, shortReply, { stream })).firstMs;
  });
  return through.map((ms) => ms - direct);
}

async function requestsPerSecond(endpoint: Endpoint, stream: boolean) {
  const startedAt = performance.now();
  let answered = 0;
  const connection = async () => {
    for (; performance.now() < startedAt + 3000; answered++) await count(endpoint, shortReply, { stream });
  };
  await Promise.all(Array.from({ length: 32 }, connection));
  return (1000 * answered) / (performance.now() - startedAt);
}

const launchers = [
  () => Promise.resolve(npmStart(stack)),
  () => launchPortkey(values.portkey, model.baseUrl),
  () => launchLiteLlm(values.litellm, model.baseUrl, stack.home),
];

async function untilItAnswers(launch: () => Promise<Gateway>) {
  const gateway = await launch();
  teardown.defer(() => gateway.program.end());
  await eventually(() => count(gateway, 1), 60_000);
  return gateway;
}

const startMs = await inTurns(launchers, 3, async (launch) => {
  const startedAt = performance.now();
  const { program } = await untilItAnswers(launch);
  const elapsed = performance.now() - startedAt;
  await program.end('SIGINT');
  return elapsed;
});

const gateways: Gateway[] = [];
for (const launch of launchers) gateways.push(await untilItAnswers(launch));
const totals = (figure: 'cpuMs' | 'residentMiB') => gateways.map(({ program }) => totalOf(program, figure));

const rows: Record<string, Record<string, string | number>> = {};
function report(measure: string, figures: number[], against: 'least' | 'most' | 'LiteLLM', aim = '') {
  const [ours = 0, ...peers] = figures;
  const peer = { least: Math.min(...peers), most: Math.max(...peers), LiteLLM: peers[1]! }[against];
  rows[measure] = {
    ...Object.fromEntries(gateways.map(({ name }, index) => [name, Number(figures[index]!.toPrecision(3))])),
    ratio: Number((ours / peer).toFixed(2)),
    to: against === 'LiteLLM' ? against : 'the better peer',
    aim,
  };
}

report('Start to first answer, ms', startMs, 'LiteLLM', '0.25 or less');
await sleep(idleMs);
const cpuBefore = totals('cpuMs');
await sleep(idleMs);
const idleShare = totals('cpuMs').map((ms, index) => (100 * (ms - cpuBefore[index]!)) / idleMs);
report('Idle CPU, % of a core', idleShare, 'LiteLLM', 'ours under 1%');
report('Idle memory, MiB', totals('residentMiB'), 'LiteLLM', '0.67 or less');
const idleProcesses = processesOf(stack.launcher).map(({ name, residentMiB }) => `${name} ${residentMiB.toFixed(0)}`);

// On few cores, compilers need this long to settle.
for (const stream of [false, true]) await inTurns(gateways, 3, (gateway) => requestsPerSecond(gateway, stream));
for (const stream of [false, true]) {
  const rates = await inTurns(gateways, 5, (gateway) => requestsPerSecond(gateway, stream));
  report(`Requests/s at 32 connections${stream ? ', streamed' : ''}`, rates, 'most', '2 or more');
}
report('Added p50, not streamed, ms', await addedMs(gateways, false), 'least', '0.5 or less');
report('Added time to first token, ms', await addedMs(gateways, true), 'least', '0.5 or less');
const [directRate = 0, ...chunkRates] = await inTurns(
  [model, ...gateways],
  5,
  async (gateway) => (1000 * longReply) / (await count(gateway, longReply, { stream: true })).wholeMs,
);
report('Chunks/s on one stream', chunkRates, 'most', '2 or more');
report('Memory after all that, MiB', totals('residentMiB'), 'LiteLLM');

console.log(`Through /v1, on ${cpus().length} x ${cpus()[0]?.model ?? 'CPU'}`);
console.table(rows);
console.log(`With no gateway: ${directRate.toPrecision(3)} chunks/s`);
console.log(`Our idle processes, MiB: ${idleProcesses.join(', ')}`);
