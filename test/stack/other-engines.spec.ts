import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { eventually } from '../support/eventually.ts';
import { writeFiles } from '../support/files.ts';
import { safetensorsModel } from '../support/safetensors-model.ts';
import { isAlive, useWorkstation } from '../support/workstation.ts';

const world = useWorkstation();

function storeSafetensors(name: string, heads: number) {
  writeFiles(join(world.stack.stateDir, 'models', `acme--${name}`), safetensorsModel(heads));
  return `acme/${name}`;
}

const flagOf = (launch: number, flag: string) =>
  world.launches()[launch]!.args.find((_, index, args) => args[index - 1] === flag);

test('several vLLM models run at once, each with its own port, key and share of a card that is half full', async () => {
  const stack = await world.boot({ cards: [[48_000, 24_000]], engines: ['vllm'] });
  const first = await stack.call('start_vllm', { model_id: storeSafetensors('One-1.5B', 16), port: 8042 });
  await stack.call('start_vllm', { model_id: storeSafetensors('Two', 16), trust_remote_code: true });
  expect(first).toMatchObject({ healthy: true, backendId: 'vllm-one-15b', runtime: 'host', installed: true });
  expect(
    new Set([0, 1].flatMap((launch) => [flagOf(launch, '--port'), world.launches()[launch]?.env.VLLM_API_KEY])).size,
  ).toBe(4);
  expect(Number(flagOf(0, '--gpu-memory-utilization')) + Number(flagOf(1, '--gpu-memory-utilization'))).toBeLessThan(
    0.5,
  );
  expect(world.launches().map(({ args }) => args.includes('--trust-remote-code'))).toEqual([false, true]);
  await eventually(async () => expect(await world.answer('vllm-two')).toBe('acme/Two here'));

  await expect(stack.call('stop_vllm', {})).rejects.toThrow('several');
  await stack.call('remove_vllm', { model_id: 'acme/One-1.5B' });
  expect(await stack.call('stop_vllm', {})).toMatchObject({
    phase: 'idle',
    instances: [{ backend: 'vllm-two', phase: 'stopped' }],
  });
  expect(world.launches().filter(({ pid }) => isAlive(pid))).toEqual([]);
});

test('on six cards, the tensor-parallel size divides 40 heads', async () => {
  const stack = await world.boot({ cards: Array<number[]>(6).fill([24_000, 24_000]), engines: ['vllm'] });
  await stack.call('start_vllm', { model_id: storeSafetensors('Wide', 40) });
  expect([flagOf(0, '--tensor-parallel-size'), world.launches()[0]?.env.CUDA_VISIBLE_DEVICES]).toEqual([
    '4',
    '0,1,2,3',
  ]);
});

test('an engine that cannot run here says why', async () => {
  const stack = await world.boot({ cards: [], engines: ['vllm'] });
  await expect(stack.call('start_vllm', { model_id: storeSafetensors('One', 16) })).rejects.toMatchObject({
    problem: { nextStep: expect.stringContaining('needs an NVIDIA') },
  });
  await expect(stack.call('start_late_infer', {})).rejects.toMatchObject({
    problem: { nextStep: expect.stringContaining('npm run infer:build') },
  });
  expect(await stack.call('list_approvals', {})).toEqual([]);
});

test('late-infer compiles with progress and the Hub token, serves without it, and deletes', async () => {
  const stack = await world.boot({ engines: ['late-infer'], env: { HF_TOKEN: 'hf_secret' } });
  const model = 'acme/Small';
  const compile = async () => (await stack.call('list_engines', {})).compiles[0];
  const release = world.hold('load');
  expect(await stack.call('pull_late_infer', { model })).toMatchObject({ downloading: true });
  await eventually(async () => expect(await compile()).toMatchObject({ phase: 'downloading', percent: 25, etaSec: 3 }));
  await stack.launcher.end();
  await stack.launch();
  release();
  await eventually(async () => expect(await compile()).toMatchObject({ phase: 'ready', gpuReady: true }));

  expect(await stack.call('start_late_infer', { model })).toMatchObject({ ready: true, backendId: 'lateinfer-small' });
  expect(world.launches().map(({ env }) => [env.HF_TOKEN, env.LATE_INFER_ACCEL])).toEqual([
    ['hf_secret', 'nvidia'],
    [undefined, 'nvidia'],
  ]);
  expect(await stack.call('late_infer_status', {})).toMatchObject({ ready: true, model, gpuRunning: true });
  await eventually(async () => expect(await world.answer('lateinfer-small')).toBe('acme/Small here'));
  expect(await stack.call('delete_late_infer', { model, confirm: true })).toMatchObject({
    deleted: true,
    compiledModels: [],
  });
  expect(isAlive(world.launches()[1]!.pid)).toBe(false);
});

test("a model in the user's LM Studio is loaded and unloaded through its API", async () => {
  const loaded: { id: string }[] = [];
  const asked: object[] = [];
  const server = createServer((request, response) => {
    response.setHeader('content-type', 'application/json');
    if (request.method === 'GET')
      return void response.end(
        JSON.stringify({
          data: [],
          models: [{ type: 'llm', key: 'acme/small', size_bytes: 2 ** 30, loaded_instances: loaded }],
        }),
      );
    void json(request).then((body) => {
      asked.push({ [request.url!]: body });
      loaded.splice(0, 1, ...(request.url === '/api/v1/models/load' ? [{ id: 'instance' }] : []));
      response.end('{}');
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  try {
    const stack = await world.boot({
      env: { AGENT_ORCHESTRATOR_DISCOVERY: `lmstudio=${(server.address() as AddressInfo).port}` },
    });
    const started = await stack.call('start_model', {
      model_id: 'lmstudio:acme/small',
      context_tokens: 8192,
      wait: true,
    });
    expect(started).toMatchObject({ phase: 'running', gpus: [{ mib: 1024 }] });
    await stack.call('stop_model', { backend_id: started.backend });
    expect(asked).toEqual([
      { '/api/v1/models/load': { model: 'acme/small', context_length: 8192 } },
      { '/api/v1/models/unload': { instance_id: 'instance' } },
    ]);
    // Adding a model does not end the search for other servers.
    expect((await stack.call('list_agents', {})).backends).toMatchObject([
      { id: 'lmstudio-small', local: true, ready: true },
      { id: 'lmstudio' },
    ]);
  } finally {
    server.close().closeAllConnections();
  }
});
