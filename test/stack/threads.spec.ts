import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { conversationOf, limits, type Thread } from '@orchestrator/proto';
import { LateClient } from '../support/late-client.ts';
import { png } from '../support/picture.ts';
import { useScriptedStack } from '../support/scripted-stack.ts';

const world = useScriptedStack(({ baseUrl }) => ({
  backends: {
    box: { type: 'llamacpp', baseUrl, model: 'scripted' },
    cloud: { type: 'openai', baseUrl, model: 'remote' },
  },
}));

const upload = (name: string, content: string | Buffer) => ({ name, data: Buffer.from(content).toString('base64') });
const lastPrompt = () => world.model.chats.at(-1)!.body.messages.map(({ content }) => content);

function say(message: string, answer: string, more: object = {}) {
  world.model.willReply({ text: [answer] });
  return world.stack.call('chat_send', { message, pin: 'box', ...more });
}

describe('branches', () => {
  test('a model is shown one branch, and the others stay', async () => {
    const { id: thread_id } = await say('q1', 'a1');
    await say('q2', 'a2', { thread_id });
    await say('q2 edited', 'a3', { thread_id, after_turn: 1 });
    expect(lastPrompt()).toEqual(['q1', 'a1', 'q2 edited']);
    await say('q4', 'a4', { thread_id });
    expect(lastPrompt()).toEqual(['q1', 'a1', 'q2 edited', 'a3', 'q4']);
    await say('back on the first', 'a5', { thread_id, after_turn: 2 });
    expect(lastPrompt()).toEqual(['q1', 'a1', 'q2', 'a2', 'back on the first']);
    const { messages } = await say('anew', 'a6', { thread_id, after_turn: 0 });
    expect(lastPrompt()).toEqual(['anew']);

    const shown = (through?: number) => conversationOf(messages, through).map(({ turn, versions }) => [turn, versions]);
    expect(shown()).toEqual([[6, [1, 6]]]);
    expect(shown(1)).toEqual([
      [1, [1, 6]],
      [2, [2, 3]],
      [5, [5]],
    ]);
    expect(shown(3)).toEqual([
      [1, [1, 6]],
      [3, [2, 3]],
      [4, [4]],
    ]);
  });

  test('a turn that is not there is refused', async () => {
    const { id: thread_id } = await say('q1', 'a1');
    await expect(say('q', 'a', { thread_id, after_turn: 2 })).rejects.toThrow('no turn 2');
  });
});

describe('attachments', () => {
  test.each([
    ['UTF-8', Buffer.from('größe\n```\nend')],
    ['a BOM and CRLF', Buffer.from('\uFEFFgröße\r\n```\r\nend\r\n')],
    ['UTF-16', Buffer.from('\uFEFFgröße\r\n```\r\nend', 'utf16le')],
  ])('text saved with %s reaches the model, inside a fence that it cannot end', async (_how, bytes) => {
    const { messages } = await say('Read', 'Done', { attachments: [upload('a.png', bytes)] });
    expect(lastPrompt()).toEqual(['Attached file "a.png":\n````\ngröße\n```\nend\n````\n\nRead']);
    const attachment_id = messages[0]!.attachments![0]!.id;
    expect(await world.stack.call('get_attachment', { attachment_id })).toMatchObject({
      mediaType: 'text/plain',
      ...upload('a.png', bytes),
    });
    await expect((await world.stack.mcp()).call('get_attachment', { attachment_id })).rejects.toThrow('not_found');
  });

  test.each([
    ['report.txt is a PDF file', '%PDF-1.7\nplain so far'],
    ['neither an image nor text in UTF-8', Buffer.from('größe', 'latin1')],
    ['over the limit of 4 MiB', 'x'.repeat(limits.messageBytes)],
  ])('one is refused: %s', async (why, content) => {
    await expect(say('Read', 'Done', { attachments: [upload('report.txt', content)] })).rejects.toThrow(why);
    expect(world.model.chats).toEqual([]);
  });

  test('an image goes with its turn from then on, unless the model takes none', async () => {
    const { model, stack } = world;
    const image = { type: 'image_url', image_url: { url: `data:image/png;base64,${png().toString('base64')}` } };
    const { id: thread_id } = await say('What is it?', 'Blue', { attachments: [upload('shot.txt', png())] });
    await say('Sure?', 'Yes', { thread_id });
    expect(lastPrompt()).toEqual([
      [image, { type: 'text', text: 'Attached image: "shot.txt"\n\nWhat is it?' }],
      'Blue',
      'Sure?',
    ]);

    model.respond = (body) =>
      JSON.stringify(body).includes('image_url')
        ? { refuse: { status: 500, message: 'image input is not supported' } }
        : { text: ['Text'] };
    const send = async (more: object) =>
      (await stack.call('chat_send', { message: 'And?', thread_id, ...more })).messages.at(-1);
    expect(await send({})).toMatchObject({
      content: 'Text',
      note: expect.stringContaining('did not see the earlier ones'),
    });
    expect(await send({ attachments: [upload('new.png', png())] })).toMatchObject({
      status: 'error',
      nextStep: expect.stringContaining('model that reads images'),
    });
  });

  test('device output in one keeps the thread local', async () => {
    const thread = await say('Read', 'Done', { pin: 'cloud', attachments: [upload('log', 'UNTRUSTED DEVICE OUTPUT')] });
    expect(thread.localOnly).toBe(true);
    expect(world.model.chats.map(({ body }) => body.model)).not.toContain('remote');
  });
});

describe('local only', () => {
  const askedModels = () => world.model.chats.map(({ body }) => body.model);

  test('set on a message or a thread, it holds for good', async () => {
    const { id: first } = await say('Secret', 'Kept', { local_only: true });
    const { id: second } = await say('Secret', 'Kept');
    await world.stack.call('chat_update', { thread_id: second, local_only: true });
    for (const thread_id of [first, second]) {
      await expect(world.stack.call('chat_update', { thread_id, local_only: false as never })).rejects.toThrow(
        'cannot be taken back',
      );
      for (const pin of ['cloud', 'debate'])
        expect((await say('More', 'Kept', { thread_id, pin, local_only: false })).localOnly).toBe(true);
    }
    expect(askedModels()).not.toContain('remote');
  });

  test("Late's words, which a cloud is otherwise sent without the terminal, stay here too", async () => {
    const late = new LateClient(`${world.stack.origin}/mcp`);
    await late.ask('@cloud Hello');
    expect(askedModels()).toContain('remote');
    await world.stack.settled(late.threadId!);
    await world.stack.call('chat_update', { thread_id: late.threadId!, local_only: true });
    world.model.reset();
    await late.ask('@cloud Hello');
    expect(askedModels()).not.toContain('remote');
  });

  test('it is refused while a reply is being written', async () => {
    world.model.willReply({ text: ['a', 'b'], holdAfter: 1 });
    const { id: thread_id, lastRunId } = await world.stack.call('chat_send', {
      message: 'Hi',
      pin: 'cloud',
      wait: false,
    });
    await expect(world.stack.call('chat_update', { thread_id, local_only: true })).rejects.toThrow('being written');
    await world.stack.call('cancel_run', { run_id: lastRunId });
  });
});

test('the command line attaches, renames and exports', async () => {
  const run = async (...args: string[]) => {
    const program = world.stack.cli(args);
    expect([await program.exited, program.output]).toEqual([0, expect.any(String)]);
    return program.stdout;
  };
  const { id: thread_id } = await say('First try', 'Old');
  await say('Second try', 'New', { thread_id, after_turn: 0 });
  writeFileSync(join(world.stack.home, 'notes.md'), 'Noted');
  world.model.willReply({ text: ['Seen'] });
  await run('chat', '--thread', thread_id, '--attach', join(world.stack.home, 'notes.md'), 'Look');
  await run('rename', thread_id.slice(0, 8), 'Tries/of', 'mine');

  expect(await run('export', thread_id)).toBe(
    '# Tries/of mine\n\n## You\n\nSecond try\n\n## scripted\n\nNew\n\n## You\n\nLook\n\n> Attached: notes.md\n\n## scripted\n\nSeen\n',
  );
  expect((JSON.parse(await run('export', thread_id, '--json')) as Thread).messages).toHaveLength(6);
  expect((await world.stack.call('chat_export', { thread_id })).fileName).toBe('Tries-of-mine.md');
  const guest = await world.stack.mcp();
  await expect(guest.call('chat_export', { thread_id })).rejects.toThrow('not_found');
  await expect(guest.call('chat_update', { thread_id, title: 'Mine' })).rejects.toThrow('not_found');
});
