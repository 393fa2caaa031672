import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { faults } from '../faults/faults.ts';
import { Program } from '../support/program.ts';
import { describeWith } from './support/describe-with.ts';

describeWith(['bwrap'], 'the fault suite', () => {
  test('mixed work keeps every promise through one fault of each kind', async () => {
    const rounds = Object.keys(faults).length;
    const suite = new Program(process.execPath, [join(import.meta.dirname, '../faults/main.ts'), `--rounds=${rounds}`]);
    await suite.exited;
    expect(suite.output).toContain(`${rounds} faults with seed 1: 0 broken promises.`);
  }, 600_000);
});
