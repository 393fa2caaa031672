import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Client, operations } from '@orchestrator/proto';
import { eventually } from '../support/eventually.ts';
import { contentsOf, wholeFiles, writeFiles } from '../support/files.ts';
import { Program } from '../support/program.ts';
import { ScriptedModel } from '../support/scripted-model.ts';
import { oneBackend } from '../support/one-backend.ts';
import { repository, Stack } from '../support/stack.ts';
import { describeWith } from './support/describe-with.ts';
import { findTool } from './support/find-tool.ts';

/** A stack that sees `folder` of its home on a disk of its own. `outside` is where the test sees that disk. */
async function withSmallDisk(teardown: AsyncDisposableStack, folder: string, mib: number) {
  const model = teardown.adopt(await ScriptedModel.start(), (started) => started.stop());
  const stack = teardown.adopt(await Stack.prepare(oneBackend(model)), (started) => started.dispose());
  const inside = mkdirSync(join(stack.home, folder), { recursive: true })!;
  const mounts = ['--dev-bind', '/', '/', '--size', String(mib * 2 ** 20), '--tmpfs', inside];
  const start = [
    '/bin/sh',
    '-c',
    'echo "pid $$"; exec "$0" "$1" start',
    process.execPath,
    join(repository, 'dist', 'cli.js'),
  ];
  await stack.launch(new Program(findTool('bwrap')!, [...mounts, ...start], { env: stack.env }));
  return { model, stack, inside, outside: `/proc/${(await stack.launcher.prints(/pid (\d+)/))[1]!}/root${inside}` };
}

describeWith(['bwrap'], 'a full disk', () => {
  test('under a workspace: a write changes nothing, and can be approved again once there is room', async () => {
    await using teardown = new AsyncDisposableStack();
    const { model, stack, inside: cwd, outside: root } = await withSmallDisk(teardown, 'small', 1);
    const files = (text: string) =>
      Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`${n}.txt`, text.repeat(16_000)]));
    writeFiles(root, { ...files('a'), ballast: Buffer.alloc(550_000) });
    const before = contentsOf(root);

    await stack.call('add_allowed_dir', { path: cwd });
    model.willReply(wholeFiles({ ...files('b'), 'new/c.txt': 'c' }));
    const approval_id = (await stack.call('chat_send', { message: 'Go', cwd })).pendingApproval!.id;
    await expect(stack.call('decide_approval', { approval_id, decision: 'approve' })).rejects.toThrow(
      'The disk is full, so no file was changed',
    );
    expect(contentsOf(root)).toEqual(before);
    rmSync(join(root, 'ballast'));
    await stack.call('decide_approval', { approval_id, decision: 'approve' });
    expect(contentsOf(root)).toEqual({ ...files('b'), new: null, 'new/c.txt': 'c' });
  });

  test('under the state folder: new work is refused by name, old work is read, and a reply is stored once there is room', async () => {
    await using teardown = new AsyncDisposableStack();
    const { model, stack, outside } = await withSmallDisk(teardown, '.orchestrator', 16);
    const token = decodeURIComponent((await stack.launcher.prints(/token=(\S+)/))[1]!);
    const client = new Client(stack.origin, token);
    const send = (message: string) => client.call(operations.chat_send, { message, wait: false });
    const texts = async (thread_id: string) => {
      const { busy, messages } = await client.call(operations.chat_get, { thread_id });
      return [busy, ...messages.map(({ content }) => content)];
    };
    model.respond = () => ({ text: ['Half', ' and half'], holdAfter: 1 });
    const { id } = await send('Before');
    await eventually(async () => expect(await texts(id)).toEqual([true, 'Before', 'Half']));

    const ballast = join(outside, 'ballast');
    expect(() => writeFileSync(ballast, Buffer.alloc(16 * 2 ** 20))).toThrow('ENOSPC');
    model.respond = () => ({ text: ['Half and half'] });
    model.chats[0]!.release();
    await expect(send('Refused')).rejects.toThrow(/The disk that holds .*router\.db is full/);
    await expect(client.call(operations.create_client_key, { name: 'refused' })).rejects.toThrow('gateway.db is full');
    expect((await client.call(operations.chat_list, {})).map(({ title }) => title)).toEqual(['Before']);
    await eventually(async () =>
      expect((await client.call(operations.chat_get, { thread_id: id })).messages[1]!.thinkingPhase).toBe('storage'),
    );
    expect(await client.call(operations.list_usage, {})).toMatchObject([{ backend: 'box' }]);

    rmSync(ballast);
    await eventually(async () => expect(await texts(id)).toEqual([false, 'Before', 'Half and half']));
    expect(model.chats.filter(({ body }) => body.messages[0]!.content === 'Before')).toHaveLength(1);
    expect(await client.call(operations.list_usage, {})).toMatchObject([{ backend: 'box' }]);
  });
});
