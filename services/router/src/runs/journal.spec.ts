import { expect, test } from '@jest/globals';
import { Journal } from './journal.ts';

test("a step's write takes the run's events and its own, and none that another step has yet to store", () => {
  const run = new Journal();
  const [first, second] = [new Journal(run), new Journal(run)];
  const called = (position: number) =>
    ({ type: 'tool', position, tool: 'edit_file', subject: 'a', status: 'done', durationMs: 1 }) as const;
  const written = (journal: Journal) => journal.drain().map(({ happening }) => happening);
  run.add({ type: 'run', status: 'resumed' });
  first.add(called(1));
  second.add(called(2));

  expect(written(first)).toEqual([{ type: 'run', status: 'resumed' }, called(1)]);
  expect(written(run)).toEqual([]);
  second.close();
  expect(written(run)).toEqual([called(2)]);
});
