import { expect, test } from '@jest/globals';
import { eventually } from '../support/eventually.ts';
import type { Script } from '../support/scripted-model.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';

const secret = 'hook-secret-0123456789';
const world = useScriptedStack(({ baseUrl }) => ({
  env: { HOOK: secret },
  backends: {
    late: { type: 'lateinfer', baseUrl, model: 'scripted' },
    hook: {
      type: 'http',
      url: `${baseUrl}/run?key=\${HOOK}`,
      method: 'put',
      headers: { Authorization: 'Bearer ${HOOK}' },
    },
    hasty: { type: 'http', url: baseUrl, timeoutMs: 100 },
  },
}));

async function ask(pin: string, script: Script, thread_id?: string) {
  world.model.willReply(script);
  const thread = await world.stack.call('chat_send', { message: 'Hello', pin, thread_id });
  return { threadId: thread.id, ...thread.messages.at(-1)! };
}

test('late-infer is not asked to stream, and a count of no tokens is not reported', async () => {
  const whole = {
    choices: [{ message: { content: 'Hi' }, finish_reason: 'length' }],
    usage: { prompt_tokens: 0, completion_tokens: 0 },
  };
  const reply = await ask('late', { whole });
  expect(reply).toMatchObject({ content: 'Hi', finishReason: 'length' });
  expect(reply).not.toHaveProperty('completionTokens');
  expect(world.model.chats[0]!.body).toEqual({ model: 'scripted', messages: [{ role: 'user', content: 'Hello' }] });
});

test.each([
  ['Hi'],
  [{ text: 'Hi' }],
  [{ result: 'Hi' }],
  [{ output: 'Hi', text: 3 }],
  [{ content: 'Hi' }],
  [{ choices: [{ message: { content: 'Hi' } }] }],
])('an http backend may answer %j', async (whole) => {
  expect(await ask('hook', { whole })).toMatchObject({ status: 'finished', content: 'Hi' });
});

test('an http backend is sent the prompt, the history and its headers', async () => {
  await ask('hook', { whole: 'Again' }, (await ask('hook', { whole: 'Hi' })).threadId);
  expect(world.model.chats[1]).toMatchObject({
    path: `/v1/run?key=${secret}`,
    headers: { authorization: `Bearer ${secret}` },
    body: {
      prompt: 'Hello',
      history: [{ content: 'Hello' }, { role: 'assistant', content: 'Hi' }],
      metadata: { backend: 'hook' },
    },
  });
});

test('its failures are named, without its secrets', async () => {
  const failures = [
    await ask('hook', { whole: { status: 'ok' } }),
    await ask('hook', { refuse: { status: 500, message: secret } }),
    await ask('hasty', { whole: 'Late', holdAfter: 0 }),
  ];
  expect(failures.map(({ error }) => error)).toEqual([
    'The JSON from hook holds no answer.',
    'hook reported an error (HTTP 500): Internal Server Error.',
    'hasty did not answer within 100 ms.',
  ]);
  expect(JSON.stringify([failures, await world.stack.call('list_agents', {}), world.stack.logs()])).not.toContain(
    secret,
  );
});

test.each(['late', 'hook'])('a stop hangs up on %s', async (pin) => {
  const { stack, model } = world;
  model.willReply({ whole: 'Late', holdAfter: 0 });
  const { lastRunId } = await stack.call('chat_send', { message: 'Hello', pin, wait: false });
  await eventually(() => expect(model.chats).toHaveLength(1));
  expect((await stack.call('cancel_run', { run_id: lastRunId })).status).toBe('cancelled');
  await eventually(() => expect(model.chats[0]!.hungUp).toBe(true));
});
