import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { repeatsItself } from './lapse.ts';

const lines = (count: number, line: (n: number) => string) => Array.from({ length: count }, (_, n) => line(n)).join('');

test('any refrain of up to 800 characters is noticed, wherever the text has got to in it', async () => {
  const refrains = fc.string({ unit: 'binary', minLength: 1, maxLength: 400, size: 'max' });
  const property = fc.property(fc.string(), refrains, fc.nat(800), (opening, refrain, more) => {
    expect(repeatsItself(opening + ''.padEnd(4000 + more, refrain))).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ['a short repetition', 'Again. '.repeat(500)],
  ['a repetition that has ended', `${'Again. '.repeat(1000)}And so to the answer.`],
  ['a table with counted rows', lines(500, (n) => `| ${n} | none | none |\n`)],
  [
    'tests that differ in one value',
    lines(100, (n) => `test('adds', () => {\n  expect(add(${n}, 0)).toBe(${n});\n});\n`),
  ],
  ['a long passage that is quoted twice', lines(300, (n) => `Line ${n}.\n`).repeat(2)],
])('%s is no lapse', (_what, text) => {
  expect(repeatsItself(text)).toBe(false);
});
