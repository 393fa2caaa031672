import { expect, test } from '@jest/globals';
import type { Usage } from '@orchestrator/proto';
import { lastDays, seriesOf, ticksUpTo } from './series.ts';

const days = lastDays(3, Date.parse('2026-03-01T23:59Z'));
const row = (backend: string, more: Partial<Usage> = {}): Usage => ({
  ...{ day: '2026-03-01', backend, caller: 'owner', calls: 1 },
  ...{ promptTokens: 10, completionTokens: 10, timedTokens: 0, timedMs: 0, ...more },
});

test('speed is weighed by time across callers, and a day without a timed reply has none', () => {
  const [series] = seriesOf(
    [
      row('box', { timedTokens: 900, timedMs: 9000 }),
      row('box', { timedTokens: 10, timedMs: 1000, caller: 'client:a' }),
      row('box', { day: '2026-02-27' }),
    ],
    days,
  );
  expect(series!.daily.map(({ calls, tokensPerSecond }) => [calls, tokensPerSecond])).toEqual([
    [1, undefined],
    [0, undefined],
    [2, 91],
  ]);
});

test('beyond six backends, the least used share a series', () => {
  const rows = ['a', 'b', 'c', 'd', 'e', 'f', 'g'].map((name, index) => row(name, { promptTokens: index }));
  expect(seriesOf(rows, days).map(({ name }) => name)).toEqual(['c', 'd', 'e', 'f', 'g', '2 others']);
});

test.each([
  [0, [0, 1]],
  [9, [0, 5, 10]],
  [4000, [0, 1000, 2000, 3000, 4000]],
  [23_000, [0, 10_000, 20_000, 30_000]],
])('the axis for %d has round ticks', (highest, ticks) => expect(ticksUpTo(highest)).toEqual(ticks));
