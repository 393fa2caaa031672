import { expect, test } from '@jest/globals';
import { faults } from '../faults/faults.ts';
import { runFaults } from '../faults/run.ts';

(process.platform === 'linux' ? test : test.skip)(
  'mixed work keeps every promise through one fault of each kind',
  async () => {
    const { broken } = await runFaults({ seed: 1, rounds: Object.keys(faults).length });
    expect(broken).toEqual([]);
  },
  400_000,
);
