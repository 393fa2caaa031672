import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { MiB } from '@orchestrator/proto';
import { draws } from '../support/draws.ts';
import { eventually } from '../support/eventually.ts';
import { Errand } from './errand.ts';
import { faults } from './faults.ts';
import { respond } from './models.ts';
import { cloudKey, Rig } from './rig.ts';
import { work } from './work.ts';

export interface Trial {
  seed: number;
  /** One fault each, in the order of `names`, again and again. */
  rounds: number;
  names?: string[];
  onRound?: (line: string) => void;
}

const latestStrikeMs = 2000;

/** In each round all kinds of work begin, a fault strikes at a drawn moment, and all work must end well. Gives what did not. */
export async function runFaults({ seed, rounds, names = Object.keys(faults), onRound }: Trial) {
  await using teardown = new AsyncDisposableStack();
  const rig = await Rig.start(teardown);
  const { local, cloud, hub } = rig.servers;
  local.respond = cloud.respond = respond;
  hub.bytesPerSecond = MiB;

  const broken: string[] = [];
  const check = async (what: string, action: () => unknown) => {
    try {
      await action();
    } catch (error) {
      broken.push(`${what}: ${String(error)}`);
    }
  };
  const errands: Errand[] = [];
  for (let round = 0; round < rounds; round++) {
    const [startedAt, known] = [Date.now(), broken.length];
    const name = names[round % names.length]!;
    const [strikeMs, ...picks] = draws(seed * 100_000 + round, 1 + Object.keys(work).length, 0, latestStrikeMs);
    let slowest = '';
    const underWay = Object.entries(work).map(async ([kind, perform], index) => {
      const errand = new Errand(rig, `${round}-${index}`, picks[index]!);
      errands.push(errand);
      await sleep(errand.pick / 4);
      await check(`Round ${round}, ${name}, ${kind}`, () => perform(errand));
      slowest = kind;
    });
    await sleep(strikeMs);
    await check(`Round ${round}, ${name}`, () => faults[name]!(rig, strikeMs!));
    await Promise.all(underWay);
    await check(`Round ${round}, ${name}`, () =>
      eventually(async () => assert.ok((await rig.health()).ok, 'A service has not come back.')),
    );
    const line = `Round ${round}: ${name} at ${strikeMs!} ms, and all ended after ${Date.now() - startedAt} ms, last ${slowest}`;
    onRound?.([line, ...broken.slice(known)].join('\n  '));
  }

  for (const { id, lasting } of errands) for (const holds of lasting) await check(`At the end, errand ${id}`, holds);
  await check('Something private has left', () => {
    assert.ok(!cloud.chats.some(({ body }) => /#[\d-]+ private/.test(JSON.stringify(body))));
    assert.ok(
      !JSON.stringify([local.seenHeaders, hub.requests, rig.history.map(({ program }) => program.output)]).includes(
        cloudKey,
      ),
    );
  });
  await check('No client that vanished had reached its model', () =>
    assert.ok(local.chats.some(({ body }) => body.messages[0]!.content.startsWith('vanish#'))),
  );
  await check('A run is stuck', () => nothingRuns(rig));
  await check('A process is left', async () => assert.deepEqual(await rig.stop(), []));
  return { broken, history: rig.history };
}

/** A message whose acknowledgement was lost may have been stored, and its model may hang. No other run may be left. */
function nothingRuns({ stack }: Rig) {
  return eventually(async () => {
    for (const status of ['queued', 'running'] as const) {
      const runs = await stack.call('list_runs', { status, limit: 200 });
      for (const { id, title } of runs) if (title.startsWith('hang#')) await stack.call('cancel_run', { run_id: id });
      assert.deepEqual(runs, []);
    }
  });
}
