import { expect, test } from '@jest/globals';
import type { UsageTotal } from '@orchestrator/proto';
import { useScriptedStack } from '../support/scripted-stack.ts';

const world = useScriptedStack();

test('`usage` totals each backend, and its speed leaves out the wait for the first token', async () => {
  const { stack, model } = world;
  expect(await stack.run('usage')).toEqual({ code: 0, output: expect.stringContaining('No model was called') });
  model.willReply({ text: Array<string>(5).fill('word '), firstTokenMs: 2000, paceMs: 25 }, { text: ['Untimed'] });
  for (const message of ['One', 'Two']) await stack.call('chat_send', { message });

  const [total] = JSON.parse((await stack.run('usage', '--json')).output) as UsageTotal[];
  expect(total).toMatchObject({ backend: 'box', calls: 2, promptTokens: 14, completionTokens: 6 });
  expect(total!.tokensPerSecond).toBeGreaterThan(3);
  expect((await stack.run('usage', '--daily')).output).toMatch(/^Day +Backend.*\n[\d-]{10} +box +2 +14 +6 +\d/);
  expect(await stack.run('usage', '--days', '9999')).toEqual({ code: 2, output: expect.stringContaining('days') });
});
