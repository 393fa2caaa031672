import { expect, test } from '@jest/globals';
import { OrchestratorError } from '@orchestrator/proto';
import { Patience } from './patience.ts';

const fullDisk = new OrchestratorError('unavailable', 'Full.', 'Make room.').with({ cause: 'cannot_store' });

function failsOnce() {
  let calls = 0;
  return () => (calls++ === 0 ? Promise.reject(fullDisk) : Promise.resolve('stored'));
}

test('a full disk is waited for under its name', async () => {
  const waits: unknown[] = [];
  const result = await new Patience().with(failsOnce(), { isStopped: () => false, onWait: (wait) => waits.push(wait) });
  expect([result, waits]).toEqual(['stored', ['storage', undefined]]);
});

test.each([
  ['that cannot show the wait', { isStopped: () => false }],
  ['that has been stopped', { isStopped: () => true, onWait: () => undefined }],
])('a full disk is an error for a caller %s', async (_, waiter) => {
  await expect(new Patience().with(failsOnce(), waiter)).rejects.toBe(fullDisk);
});
