import { expect, test } from '@jest/globals';
import type { Bus } from '@orchestrator/common';
import { weightsOf } from './prerequisites.ts';

const withIr = (hasIr: boolean) =>
  ({ call: () => Promise.resolve({ compiled: [{ model: 'a/b', hasIr }] }) }) as unknown as Bus;
const serving = { backend: 'b', engine: 'lateinfer', model: 'a/b' } as const;

test('on Intel alone, late-infer needs an OpenVINO IR', async () => {
  await expect(weightsOf(withIr(false), serving, 'intel')).rejects.toThrow('OpenVINO IR');
  await expect(weightsOf(withIr(true), serving, 'intel')).resolves.toBeDefined();
  await expect(weightsOf(withIr(false), serving, 'nvidia')).resolves.toBeDefined();
});
