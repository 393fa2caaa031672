import { expect, test } from '@jest/globals';
import { cutsFor } from './fit-history.ts';

test('the tries run from the whole history to none of it, in few steps', () => {
  expect([0, 1, 2, 5].map(cutsFor)).toEqual([[0], [0, 1], [0, 1, 2], [0, 1, 3, 4, 5]]);
  expect(cutsFor(1000)).toHaveLength(12);
});

test('as a thread grows past a context of 20 turns, most prompts start where the last one did', () => {
  const starts = Array.from({ length: 100 }, (_, n) => cutsFor(21 + n).find((cut) => 21 + n - cut <= 20));
  expect(new Set(starts).size).toBeLessThanOrEqual(26);
  expect(starts.every((cut, n) => 21 + n - cut! > 12)).toBe(true);
});
