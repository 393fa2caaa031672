import { setImmediate as nextTurn } from 'node:timers/promises';
import { beforeEach, expect, test } from '@jest/globals';
import { type Attributes, currentTraceParent, recordWith, traced, withTraceParent } from './spans.ts';

let ended: { name: string; service: string; parent: string | undefined; attributes: Attributes }[];

beforeEach(() => {
  ended = [];
  recordWith(({ service, traceParent: parent }, name) => {
    const attributes: Attributes = {};
    return {
      traceParent: name,
      set: (more) => Object.assign(attributes, more),
      end: () => ended.push({ name, service, parent, attributes }),
    };
  });
});

test('what a span leaves running is untraced, until it takes up the stored parent', async () => {
  const { leftRunning } = await withTraceParent('gateway', 'caller', () =>
    traced('request', {}, () => {
      const stored = currentTraceParent();
      const later = async () => {
        await nextTurn();
        await traced('poll', {}, () => nextTurn());
        await withTraceParent('router', stored, () =>
          traced('run', { steps: 0 }, (span) => Promise.resolve().then(() => span.set({ steps: 2 }))),
        );
      };
      return Promise.resolve({ leftRunning: later() });
    }),
  );
  await leftRunning;
  expect(ended).toEqual([
    { name: 'request', service: 'gateway', parent: 'caller', attributes: {} },
    { name: 'run', service: 'router', parent: 'request', attributes: { steps: 2 } },
  ]);
});

test('work that has no stored parent stays out of the trace that happens to wake it', async () => {
  await withTraceParent('router', 'another', () =>
    withTraceParent('router', null, () => traced('run', {}, () => nextTurn())),
  );
  expect(ended).toEqual([]);
});
