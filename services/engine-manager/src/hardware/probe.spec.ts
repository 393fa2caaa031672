import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { probe } from './probe.ts';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

test('a reading that hangs gives a note, and no second one is started until it ends', async () => {
  const stuck = Promise.withResolvers<number>();
  const read = jest.fn<() => Promise<number>>().mockReturnValueOnce(stuck.promise).mockResolvedValue(2);
  const ask = probe('The card', read);
  const answers = Promise.all([ask(), ask()]);
  await jest.advanceTimersByTimeAsync(10_000);
  const gaveUp = { value: undefined, notes: ['The card could not be read: no answer within 10 seconds.'] };
  expect(await answers).toEqual([gaveUp, gaveUp]);

  await jest.advanceTimersByTimeAsync(600_000);
  expect(await ask()).toEqual(gaveUp);
  expect(read).toHaveBeenCalledTimes(1);

  stuck.resolve(1);
  await jest.advanceTimersByTimeAsync(0);
  expect(await ask()).toEqual({ value: 2, notes: [] });
});

test('a failure keeps the last value, and is tried again after a pause', async () => {
  const read = jest.fn<() => Promise<number>>();
  read.mockResolvedValueOnce(1).mockRejectedValueOnce(new Error('busy')).mockResolvedValue(3);
  const ask = probe('The card', read);
  await ask();
  const failed = { value: 1, notes: ['The card could not be read: busy.'] };
  expect([await ask(), await ask()]).toEqual([failed, failed]);
  await jest.advanceTimersByTimeAsync(30_000);
  expect(await ask()).toEqual({ value: 3, notes: [] });
});

test('a value is remembered for as long as it is fresh', async () => {
  let readings = 0;
  const ask = probe('The bus', () => Promise.resolve(++readings), 1000);
  expect([(await ask()).value, (await ask()).value]).toEqual([1, 1]);
  await jest.advanceTimersByTimeAsync(1000);
  expect((await ask()).value).toBe(2);
});
