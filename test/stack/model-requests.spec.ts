import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { eventually } from '../support/eventually.ts';
import { isAlive, reaches, useWorkstation } from '../support/workstation.ts';

const world = useWorkstation();
const approve = (approval_id: string | undefined) =>
  world.stack.call('decide_approval', { approval_id: approval_id!, decision: 'approve' });

test("a guest's download, start, stop and delete each wait for Approve", async () => {
  const stack = await world.boot();
  const path = join(stack.stateDir, 'models', world.stored('one'));
  world.hub.addRepo('acme/two-GGUF', { 'two-Q4_K_M.gguf': readFileSync(path) });
  const guest = await stack.mcp();

  expect(await guest.call('download_local_model', { model_id: 'acme/two-GGUF', dry_run: true })).toMatchObject({
    approvalRequired: false,
    message: expect.stringContaining('two-Q4_K_M.gguf'),
  });
  const download = await guest.call('download_local_model', { model_id: 'acme/two-GGUF' });
  expect([download.approvalRequired, await guest.call('list_downloads', {})]).toEqual([true, []]);
  await approve(download.approvalId);
  await eventually(async () => expect(await guest.call('list_downloads', {})).toMatchObject([{ status: 'done' }]));

  const start = await guest.call('start_llamacpp', { model_path: path });
  expect([start.running, start.note, world.launches()]).toEqual([
    false,
    expect.stringContaining('Start one on llama-server'),
    [],
  ]);
  await approve(start.approvalId);
  await reaches(stack, 'llamacpp-one', 'running');
  expect(await guest.call('llamacpp_status', {})).toMatchObject({ ready: true, models: ['one'] });

  const stop = await guest.call('stop_llamacpp', {});
  const deletion = await guest.call('delete_local_model', { model_id: 'one.gguf', confirm: true });
  expect([isAlive(world.launches()[0]!.pid), existsSync(path)]).toEqual([true, true]);
  await approve(stop.approvalId);
  await approve(deletion.approvalId);
  expect([isAlive(world.launches()[0]!.pid), existsSync(path)]).toEqual([false, false]);
});

test("an image, a model's own code and paths outside the store are the owner's alone, even with a key that asks itself", async () => {
  const stack = await world.boot();
  const model_id = world.stored('one');
  const client = await stack.mcp((await stack.call('create_client_key', { name: 'app', asks_itself: true })).key);
  for (const wish of [
    { model_id, image: 'mine' },
    { model_id, trust_remote_code: true },
    { model_id: join(stack.stateDir, 'models/../x.gguf') },
  ]) {
    await expect(client.call('start_model', wish)).rejects.toThrow('Only the owner');
  }
  for (const dest of ['../out', stack.home, '.engines/llamacpp/b9', 'acme--trusted', '.'])
    await expect(client.call('download_local_model', { model_id: 'a/b', dest })).rejects.toThrow('Only the owner');
  await expect(client.call('engine_logs', { backend_id: 'x' })).rejects.toThrow('Only the owner');
  expect(await stack.call('list_approvals', { status: 'all' })).toEqual([]);
});

test('an order in chat becomes an approval, whoever gives it', async () => {
  const stack = await world.boot();
  world.stored('qwen2.5-7b-Q4_K_M');
  world.stored('qwen2.5-3b-Q4_K_M');
  const say = (message: string) => stack.call('chat_send', { message });
  expect((await say('start qwen 2.5')).messages.at(-1)?.content).toContain('more than one model');
  expect((await say('stop vllm')).messages.at(-1)?.content).toContain('not running such a model');

  const start = await say('Please start qwen 2.5 7b');
  expect([start.pendingApproval?.summary, world.launches()]).toEqual(['Start qwen2.5-7b-Q4_K_M on llama-server', []]);
  await stack.call('chat_approve', { thread_id: start.id, decision: 'approve' });
  await reaches(stack, 'llamacpp-qwen25-7b-q4-k-m', 'running');
  expect((await say('shut down the local model')).pendingApproval?.summary).toBe('Stop llamacpp-qwen25-7b-q4-k-m');
  expect((await say('delete qwen2.5 3b')).pendingApproval?.summary).toBe(
    'Delete the weights of qwen2.5-3b-Q4_K_M.gguf',
  );
  expect((await say('which models would fit my gpu?')).messages.at(-1)?.content).toMatch(/From the catalog.*Fits/s);
});

test('offline, the catalog still lists and fits', async () => {
  const stack = await world.boot({ cards: [[8000, 8000]] });
  world.hub.down = true;
  const { recommendations } = await stack.call('recommend_local_models', { engine: 'llamacpp' });
  expect(recommendations.filter(({ verdict }) => !verdict)).toEqual([]);
  expect([recommendations[0]?.fits, recommendations[0]?.newest, recommendations.at(-1)?.fits]).toEqual([
    true,
    true,
    false,
  ]);
  expect(await stack.call('list_hub_models', { q: 'qwen2.5' })).toMatchObject({
    offline: true,
    defaultId: expect.stringMatching(/qwen2\.5/i),
  });
  const kvAt = async (context_tokens: number) =>
    (await stack.call('fit_model', { model_id: 'qwen2.5-0.5b-instruct', context_tokens })).kvMiB;
  // 24 layers, 2 KV heads of size 64, keys and values, 2 bytes each.
  expect([await kvAt(4096), await kvAt(32_768)]).toEqual([48, 384]);
});

test('the Hugging Face token is kept private beside the other secrets, used, and never given back', async () => {
  const stack = await world.boot();
  const file = join(stack.stateDir, 'secrets.env');
  world.hub.addRepo('acme/gated-GGUF', { 'g-Q4_K_M.gguf': 'GGUF' }, { gated: true });
  world.hub.tokens.set('hf_secret', 'granted');
  const plan = () => stack.call('download_local_model', { model_id: 'acme/gated-GGUF', dry_run: true });
  await expect(plan()).rejects.toThrow(/token/);
  await expect(stack.call('set_hf_token', { token: 'a\nPATH=/x' })).rejects.toThrow('not a token');
  expect(await stack.call('set_hf_token', { token: ' hf_secret\n' })).toEqual({ hfTokenSet: true });
  await eventually(plan);
  expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o777]).toEqual(['HF_TOKEN=hf_secret\n', 0o600]);
  expect(JSON.stringify(await stack.call('list_local_models', {})) + stack.launcher.output).not.toContain('hf_secret');
  expect(await stack.call('set_hf_token', { token: '' })).toEqual({ hfTokenSet: false });
});
