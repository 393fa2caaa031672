// `npm run faults -- --rounds 299 --seed 7`, or `--only "kill NATS"`. `--logs <file>` keeps what the services logged.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { moveToOwnDisk } from './disk.ts';
import { faults } from './faults.ts';
import { runFaults } from './run.ts';

const { values } = parseArgs({
  options: {
    rounds: { type: 'string', default: '30' },
    seed: { type: 'string', default: '1' },
    only: { type: 'string', multiple: true },
    logs: { type: 'string' },
  },
});
const [rounds, seed] = [Number(values.rounds), Number(values.seed)];
if (!(rounds > 0) || !Number.isInteger(seed) || values.only?.some((name) => !(name in faults))) {
  console.error(`--rounds and --seed take numbers, and --only one of: ${Object.keys(faults).join(', ')}.`);
  process.exit(2);
}

// Each round leaves a download and some records.
moveToOwnDisk(256 + 3 * rounds);
const { broken, history } = await runFaults({ rounds, seed, names: values.only, onRound: console.log });
if (values.logs) writeFileSync(values.logs, history.map(({ program }) => program.output).join(''));
console.log([...broken, `${rounds} faults with seed ${seed}: ${broken.length} broken promises.`].join('\n'));
process.exitCode = broken.length > 0 ? 1 : 0;
