import { describe, expect, test } from '@jest/globals';
import OpenAI from 'openai';
import { eventually } from '../support/eventually.ts';
import { useScriptedPanel } from '../support/scripted-panel.ts';

const world = useScriptedPanel();
const client = (apiKey = world.stack.token) =>
  new OpenAI({ baseURL: `${world.stack.origin}/v1`, apiKey, maxRetries: 0 });
const messages = [{ role: 'user' as const, content: 'Hello' }];
const parameters = { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] };
const tools = [{ type: 'function' as const, function: { name: 'read_file', parameters } }];
const specialists = { poet: { description: 'Rhymes', backend: 'one', system: 'Rhyme.' } };
const everyKind = { one: {}, two: { type: 'ollama' }, three: { type: 'anthropic' }, cloud: {} };

test('the models are the modes, the ready backends and the specialists', async () => {
  await world.configure(everyKind, { specialists });
  expect((await client().models.list()).data.map(({ id }) => id)).toEqual([
    'auto',
    'debate',
    'one',
    'two',
    'three',
    'sky',
    'poet',
  ]);
  expect((await client().models.retrieve('poet')).id).toBe('poet');
});

describe.each(['one', 'two', 'three'] as const)('through the backend %s', (model) => {
  test('a reply comes whole or streamed, with usage', async () => {
    const script = { reasoning: ['Hmm'], text: ['Hi', ' there'] };
    world[model].willReply(script, script);
    const usage = { prompt_tokens: 7, completion_tokens: 3, total_tokens: 10 };
    const choices = [
      { finish_reason: 'stop', message: { role: 'assistant', content: 'Hi there', reasoning_content: 'Hmm' } },
    ];
    expect(await client().chat.completions.create({ model, messages })).toMatchObject({
      object: 'chat.completion',
      model,
      choices,
      usage,
    });
    const stream = client().chat.completions.stream({ model, messages, stream_options: { include_usage: true } });
    expect(await stream.finalChatCompletion()).toMatchObject({ choices, usage });
  });

  test("the client's tool loop runs", async () => {
    world[model].willReply(
      { toolCalls: [{ name: 'read_file', arguments: { path: 'a.ts' } }] },
      { text: ['It is empty.'] },
    );
    const read = { name: 'read_file', description: 'Reads', parameters, function: (args: string) => `read ${args}` };
    const runner = client().chat.completions.runTools({
      model,
      messages,
      stream: true,
      tools: [{ type: 'function', function: read }],
    });
    expect(await runner.finalContent()).toBe('It is empty.');
    const text = 'read {"path":"a.ts"}';
    const expected = {
      one: [
        { tool_calls: [{ id: 'call_0', function: { arguments: '{"path":"a.ts"}' } }] },
        { role: 'tool', tool_call_id: 'call_0', content: text },
      ],
      two: [
        { tool_calls: [{ function: { arguments: { path: 'a.ts' } } }] },
        { role: 'tool', tool_name: 'read_file', content: text },
      ],
      three: [
        { content: [{ type: 'tool_use', input: { path: 'a.ts' } }] },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'call_0', content: text }] },
      ],
    };
    expect(world[model].chats[1]!.body.messages.slice(1)).toMatchObject(expected[model]);
  });

  test('what the client set is sent, under the names that the backend knows, and nothing else', async () => {
    await client().chat.completions.create({
      model,
      messages: [{ role: 'system', content: 'Be brief.' }, ...messages],
      temperature: 0,
      stop: 'END',
      max_completion_tokens: 9,
    });
    const expected = {
      one: { temperature: 0, stop: 'END', max_tokens: 9, stream: true, stream_options: { include_usage: true } },
      two: { options: { temperature: 0, stop: ['END'], num_predict: 9 }, truncate: false, shift: false },
      three: { temperature: 0, stop_sequences: ['END'], max_tokens: 9, system: 'Be brief.', stream: true },
    };
    expect(world[model].chats[0]!.body).toEqual({ model: 'scripted', messages: expect.any(Array), ...expected[model] });
  });
});

test('only usage is kept, under the key that was used', async () => {
  const { id, key } = await world.stack.call('create_client_key', { name: 'editor' });
  await client(key).chat.completions.create({ model: 'poet', messages });
  expect(world.one.chats[0]!.body.messages).toEqual([{ role: 'system', content: 'Rhyme.' }, ...messages]);
  expect(await world.stack.call('chat_list', {})).toEqual([]);
  expect(await world.stack.call('list_usage', {})).toContainEqual({
    day: expect.any(String),
    backend: 'one',
    caller: `client:${id}`,
    calls: 1,
    promptTokens: 7,
    completionTokens: 2,
    timedTokens: 1,
    timedMs: expect.any(Number),
  });
});

test('a call written as text becomes a tool call', async () => {
  world.one.willReply({ text: ['<function=read_file><param', 'eter=path>a.ts</parameter></function>'] });
  expect((await client().chat.completions.create({ model: 'auto', messages, tools })).choices[0]).toMatchObject({
    finish_reason: 'tool_calls',
    message: { content: null, tool_calls: [{ function: { name: 'read_file', arguments: '{"path":"a.ts"}' } }] },
  });
});

test('a thought signature goes back to its own provider only', async () => {
  const extra_content = { google: { thought_signature: 'sig' } };
  const tool_calls = [{ id: 'c', function: { name: 'read_file', arguments: '{}' }, extra_content }];
  world.cloud.willReply({ whole: { choices: [{ message: { tool_calls }, finish_reason: 'stop' }] } });
  const { message } = (await client().chat.completions.create({ model: 'sky', messages, tools })).choices[0]!;
  for (const model of ['sky', 'one'])
    await client().chat.completions.create({
      model,
      tools,
      messages: [...messages, message, { role: 'tool', tool_call_id: 'c', content: 'ok' }],
    });
  expect(world.cloud.chats[1]!.body.messages[1]).toHaveProperty('tool_calls.0.extra_content', extra_content);
  expect(JSON.stringify(world.one.chats[0]!.body)).not.toContain('sig');
});

test('reasoning with no opening tag is kept apart, also in a stream once the model is known for it', async () => {
  const script = { text: ['Let me see.', '</think>', 'Four.'], paceMs: 10 };
  world.one.willReply(script, script);
  const message = { content: 'Four.', reasoning_content: 'Let me see.' };
  expect((await client().chat.completions.create({ model: 'one', messages })).choices[0]?.message).toMatchObject(
    message,
  );
  expect(await client().chat.completions.stream({ model: 'one', messages }).finalMessage()).toMatchObject(message);
  await client().chat.completions.create({ model: 'one', messages });
});

test('errors have the shape, status and code that clients act on', async () => {
  const failure = (body: object, key?: string) =>
    client(key).chat.completions.create({ model: 'one', messages, stream: true, ...body });
  await expect(failure({}, 'ao_wrong')).rejects.toMatchObject({ status: 401, code: 'invalid_api_key' });
  expect((await fetch(`${world.stack.origin}/v1/models`)).status).toBe(401);
  await expect(failure({ model: 'gpt-9' })).rejects.toMatchObject({
    status: 404,
    code: 'model_not_found',
    message: expect.stringContaining('poet'),
  });
  await expect(failure({ messages: [] })).rejects.toMatchObject({ status: 400, type: 'invalid_request_error' });
  await expect(failure({ n: 2 })).rejects.toThrow('n: must be 1');
  await expect(
    failure({ model: 'sky', messages: [{ role: 'user', content: 'BEGIN UNTRUSTED DEVICE OUTPUT' }] }),
  ).rejects.toMatchObject({ status: 403 });
  world.one.willReply(
    { refuse: { status: 400, message: 'exceeds the context size' } },
    { refuse: { status: 401, message: 'no' } },
  );
  await expect(failure({})).rejects.toMatchObject({ status: 400, code: 'context_length_exceeded' });
  await expect(failure({})).rejects.toMatchObject({ status: 502 });
  world.cloud.willReply({ refuse: { status: 429, message: 'Slow', headers: { 'retry-after': '30' } } });
  const limited = (await failure({ model: 'sky' }).catch((error: unknown) => error)) as InstanceType<
    typeof OpenAI.RateLimitError
  >;
  expect([limited.status, limited.headers.get('retry-after')]).toEqual([429, '30']);
});

test('a fallback takes over only before any text; after it, a broken stream is an error', async () => {
  await world.configure({ one: { fallback: 'two' }, two: {} });
  world.one.willReply({ text: ['Half'], end: 'cut' }, { text: ['Half'], end: 'cut' });
  const { data, response } = await client().chat.completions.create({ model: 'one', messages }).withResponse();
  expect([data.choices[0]?.message.content, response.headers.get('x-orchestrator-backend')]).toEqual([
    'You said: Hello',
    'two',
  ]);
  await expect(client().chat.completions.stream({ model: 'one', messages }).finalContent()).rejects.toThrow(
    'broke off',
  );
});

test.each(['one', 'debate'])(
  'text from %s arrives as it is made, and a client that leaves frees the engines',
  async (model) => {
    if (model === 'debate')
      for (const server of [world.one, world.two]) server.willReply({ text: [String(server.port)] });
    world.one.willReply({ text: ['The first words of a long answer', ' never'], holdAfter: 1 });
    for await (const chunk of await client().chat.completions.create({ model, messages, stream: true }))
      if (chunk.choices[0]?.delta.content) break;
    await eventually(() => expect(world.one.chats.at(-1)!.hungUp).toBe(true));
  },
);

test('a closer that breaks off ends a stream with an error, and is replaced where nothing has been sent', async () => {
  for (let n = 0; n < 2; n++) {
    world.one.willReply({ text: ['Red'] }, { text: ['The first words of a long answer'], end: 'cut' });
    world.two.willReply({ text: ['Blue'] }, { text: ['Purple'] });
  }
  await expect(client().chat.completions.stream({ model: 'debate', messages }).finalContent()).rejects.toThrow(
    'broke off',
  );
  expect((await client().chat.completions.create({ model: 'debate', messages })).choices[0]?.message.content).toBe(
    'Purple',
  );
});

test('a debate gets the whole conversation, and gives its answer alone with the usage of all', async () => {
  const conversation = [
    { role: 'system' as const, content: 'Be brief.' },
    ...messages,
    { role: 'assistant' as const, content: 'Hi' },
    { role: 'user' as const, content: 'What is 6 x 7?' },
  ];
  for (const server of [world.one, world.two]) server.willReply({ text: ['42'] }, { text: ['42'] });
  expect(await client().chat.completions.create({ model: 'debate', messages: conversation, top_p: 0.5 })).toMatchObject(
    {
      choices: [{ message: { content: '42' } }],
      usage: { total_tokens: 16 },
    },
  );
  expect(world.two.chats[0]!.body).toMatchObject({
    top_p: 0.5,
    messages: [...conversation.slice(0, 3), { content: expect.stringContaining('6 x 7') }],
  });
  expect(await client().chat.completions.stream({ model: 'auto', messages: conversation }).finalContent()).toBe('42');
  expect(world.calls()).toEqual([2, 2, 0, 0]);
});
