import { execFileSync } from 'node:child_process';
import { hash, randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { readMetadata } from '@orchestrator/model-downloader/metadata';
import { type Download, MiB } from '@orchestrator/proto';
import { writeGguf } from '../real/support/gguf.ts';
import { eventually } from '../support/eventually.ts';
import { writeFiles } from '../support/files.ts';
import { type Files, ScriptedHub } from '../support/scripted-hub.ts';
import { scratchFolder, Stack } from '../support/stack.ts';
import { StoreBus } from '../support/store-bus.ts';

const scratch = scratchFolder('downloads');
const weights = randomBytes(24 * MiB);
const config = '{"model_type": "llama"}';
const small = { 'config.json': config, 'tokenizer.json': '{}', 'model.safetensors': 'weights' };

let hub: ScriptedHub;
let stack: Stack;
let store: StoreBus;

const inStore = (...path: string[]) => join(store.layout.modelsDir, ...path);
const filesIn = (folder: string) => readdirSync(folder, { recursive: true }).sort();
const holdsWeights = ({ dest }: Download) => readFileSync(join(dest, 'model.safetensors')).equals(weights);

function repo(files: Files = { 'config.json': config, 'model.safetensors': weights }) {
  const name = `org/${randomUUID()}`;
  hub.addRepo(name, files);
  return name;
}

function gguf(tensor: string, rows = 8) {
  const path = join(scratch, 'made.gguf');
  const fields = { 'general.architecture': ['string', 'llama'], 'tokenizer.ggml.tokens': ['string', ['a']] };
  writeGguf(path, fields as never, { [tensor]: { shape: [1024, rows] } });
  return readFileSync(path);
}

/** A download that the hub holds at 42%. */
async function heldDownload(name = repo()) {
  hub.holdAt = 0.42 * weights.length;
  return store.until(await store.begin(name), ({ percent }) => percent >= 42);
}

async function setToken(token: string) {
  writeFiles(stack.stateDir, { 'secrets.env': `HF_TOKEN=${token}\n` });
  await eventually(async () => {
    await store.call('search', { q: 'none', format: 'gguf' }).catch(() => undefined);
    expect(hub.requests.at(-1)!.authorization).toBe(token ? `Bearer ${token}` : undefined);
  });
}

beforeAll(async () => {
  hub = await ScriptedHub.start();
  stack = await Stack.start({ env: hub.env });
  store = await StoreBus.connect(stack);
});
beforeEach(() => hub.reset());
afterAll(async () => {
  await store.close();
  await Promise.all([stack.dispose(), hub.stop()]);
  rmSync(scratch, { recursive: true });
});

describe('names', () => {
  test('a catalog model brings only what an engine needs, and then resolves without the Hub', async () => {
    const name = 'HuggingFaceTB/SmolLM2-135M-Instruct';
    hub.addRepo(name, { ...small, 'README.md': '#', 'onnx/model.onnx': 'x', 'run.py': '', 'm-Q8_0.gguf': gguf('a') });
    const dest = inStore('HuggingFaceTB--SmolLM2-135M-Instruct');
    expect(await store.download('smollm2-135m-instruct')).toMatchObject({ status: 'done', percent: 100, dest });
    expect(filesIn(dest)).toEqual(Object.keys(small).sort());

    hub.reset();
    for (const modelId of ['smollm2-135m-instruct', name.toLowerCase(), 'HuggingFaceTB--SmolLM2-135M-Instruct']) {
      expect(await store.call('describe', { modelId })).toMatchObject({
        model: { dest, downloaded: true, hfRepo: name },
        metadata: { config: { model_type: 'llama' }, weightsBytes: 7 },
      });
      expect((await store.call('plan', { modelId })).action).toBeUndefined();
    }
    const { catalog } = await store.call('list', {});
    expect(catalog.filter(({ model }) => model.downloaded)).toMatchObject([{ model: { hfRepo: name } }]);
    expect(hub.requests).toEqual([]);
  });

  test('a split GGUF is one model, read remotely by its headers and started on its first part', async () => {
    const parts = {
      'Q4_K_M/m-Q4_K_M-00001-of-00002.gguf': gguf('a', 2048),
      'Q4_K_M/m-Q4_K_M-00002-of-00002.gguf': gguf('b', 2048),
    };
    const name = repo({ ...parts, 'm-Q8_0.gguf': gguf('c'), 'mmproj-F16.gguf': gguf('d') });
    const remote = await store.call('describe', { modelId: name });
    expect(remote.model).toMatchObject({ id: `${name}:Q4_K_M`, weightsMiB: 17, downloaded: false });
    expect(remote.metadata).toEqual({
      source: 'gguf',
      keys: { version: 3, tensor_count: 1, kv_count: 2, 'general.architecture': 'llama' },
      tensors: ['a', 'b'].map((tensor) => ({ name: tensor, shape: [1024, 2048], bytes: 8 * MiB })),
    });
    expect(hub.bytesSent).toBeLessThan(4 * MiB);
    expect(await readMetadata(name, { hubUrl: hub.url, releasesUrl: hub.url })).toEqual(remote.metadata);
    await expect(store.call('plan', { modelId: `${name}:Q2_K` })).rejects.toMatchObject({
      problem: { nextStep: 'Choose one of Q8_0, Q4_K_M.' },
    });

    const { dest } = await store.download(name);
    expect(dest).toBe(inStore('gguf', name.replace('/', '--'), Object.keys(parts)[0]!));
    hub.reset();
    expect(await store.call('describe', { modelId: `${name}:q4_k_m` })).toMatchObject({
      model: { dest, downloaded: true },
      metadata: remote.metadata,
      variants: [{ id: `${name}:Q8_0`, downloaded: false }, { downloaded: true }],
    });
    const path = dest.replace('00001-of', '00002-of');
    expect(await store.call('describeFile', { path })).toMatchObject({ model: { dest } });
    expect(await readMetadata(path, { hubUrl: hub.url, releasesUrl: hub.url })).toEqual(remote.metadata);
    expect(hub.requests).toEqual([]);

    await store.delete(dest);
    await store.delete(dest);
    expect(existsSync(dirname(dirname(dest)))).toBe(false);
  });

  test('a header is read again once its file changes', async () => {
    for (const tensor of ['first', 'other']) {
      writeFiles(scratch, { 'own.gguf': gguf(tensor) });
      const { metadata } = await store.call('describeFile', { path: join(scratch, 'own.gguf') });
      expect(metadata).toMatchObject({ tensors: [{ name: tensor }] });
    }
  });

  test('a model that was put outside the store is found by name, and is not ours to delete', async () => {
    const [name, dest] = [repo(small), join(scratch, 'elsewhere')];
    await store.download(name, { dest });
    expect((await store.call('describe', { modelId: name })).model).toMatchObject({ id: dest, downloaded: true });
    await expect(store.delete(dest)).rejects.toThrow('not inside the model store');
  });

  test('search gives what fit needs, and the catalog when the Hub is away', async () => {
    hub.addRepo('org/findable', { ...small, 'findable-Q8_0.gguf': 'x' });
    expect(await store.call('search', { q: 'findable', format: 'safetensors' })).toMatchObject({
      offline: false,
      found: [{ model: { id: 'org/findable', license: 'mit' }, modelType: 'llama', metadata: { weightsBytes: 8 } }],
    });
    expect((await store.call('search', { q: 'findable', format: 'gguf' })).found).toMatchObject([
      { model: { id: 'org/findable:Q8_0' } },
    ]);

    hub.down = true;
    const { offline, found } = await store.call('search', { q: 'qwen2.5 0.5b', format: 'safetensors' });
    expect([offline, found.map(({ model }) => model.id)]).toEqual([
      true,
      expect.arrayContaining(['qwen2.5-0.5b-instruct']),
    ]);
    expect(await store.call('describe', { modelId: 'qwen2.5-0.5b-instruct', format: 'gguf' })).toMatchObject({
      model: { format: 'gguf', quantization: 'Q4_K_M' },
      metadata: { source: 'config' },
    });
    await expect(store.call('plan', { modelId: 'org/findable' })).rejects.toThrow('answered 503');
  });
});

describe('transfers', () => {
  test('carry on from their bytes after SIGKILL', async () => {
    const job = await heldDownload();
    expect(job).toMatchObject({ message: 'Downloading', etaSec: expect.any(Number) });
    expect((await store.call('list', {})).stored.map(({ model }) => model.dest)).not.toContain(job.dest);
    await eventually(() => {
      const ledgers = filesIn(job.dest).filter((name) => String(name).endsWith('.json'));
      const pieces = ledgers.flatMap(
        (name) =>
          JSON.parse(readFileSync(join(job.dest, String(name)), 'utf8')) as { start: number; position: number }[],
      );
      expect(pieces.reduce((sum, { start, position }) => sum + position - start, 0)).toBeGreaterThanOrEqual(job.bytes);
    });
    await store.close();
    await stack.launcher.end('SIGKILL');
    hub.reset();
    store = await StoreBus.connect(await stack.launch());
    expect(holdsWeights(await store.ended(job))).toBe(true);
    expect(hub.bytesSent).toBeLessThanOrEqual(0.58 * weights.length);
  });

  test('outlast an expired URL, a dropped connection and a stalled one, fetching nothing twice', async () => {
    hub.faults.push('drop', 'stall');
    const job = await heldDownload();
    hub.expireSignedUrls();
    hub.holdAt = Infinity;
    expect(holdsWeights(await store.ended(job))).toBe(true);
    expect(hub.bytesSent).toBeLessThan(weights.length + MiB / 4);
  });

  test('work with a server that ignores ranges', async () => {
    hub.honoursRanges = false;
    expect(holdsWeights(await store.download(repo()))).toBe(true);
  });

  test('give no file a name while one is corrupt, and can be retried', async () => {
    hub.faults.push('corrupt');
    const job = await store.download(repo());
    expect(job).toMatchObject({ status: 'error', error: expect.stringContaining('published checksum') });
    expect(readdirSync(job.dest)).toEqual([`.partial-${job.id}`]);
    await store.call('control', { id: job.id, verb: 'resume' });
    expect(holdsWeights(await store.ended(job))).toBe(true);
  });

  test('pause, and go on as the same job when asked for again', async () => {
    const name = repo();
    const job = await heldDownload(name);
    expect((await store.begin(name)).id).toBe(job.id);
    const paused = await store.call('control', { id: job.id, verb: 'pause' });
    expect(paused.status).toBe('paused');
    hub.reset();
    expect(await store.download(name)).toMatchObject({ id: job.id, status: 'done' });
    expect(hub.bytesSent).toBeLessThanOrEqual(0.58 * weights.length);
  });

  test('leave nothing when cancelled', async () => {
    const { id, dest } = await heldDownload();
    expect(await store.call('control', { id, verb: 'cancel' })).toMatchObject({ status: 'cancelled' });
    expect(existsSync(dest)).toBe(false);
    await expect(store.call('control', { id, verb: 'resume' })).rejects.toThrow('was cancelled');
  });

  test('pass to another replica when theirs dies', async () => {
    hub.holdAt = 0;
    const blockers = await Promise.all([1, 2, 3].map(() => store.begin(repo())));
    const job = await store.begin(repo());
    expect(job.status).toBe('queued');
    const replica = stack.cli(['container', 'run', 'model-downloader'], { TMPDIR: scratch });
    try {
      await store.until(job, ({ message }) => message === 'Downloading');
    } finally {
      await replica.end('SIGKILL');
    }
    hub.reset();
    for (const each of [...blockers, job]) expect(holdsWeights(await store.ended(each))).toBe(true);
  });

  test('take a sound file from the Hugging Face cache, and fetch a damaged one', async () => {
    for (const content of [weights, Buffer.alloc(weights.length)]) {
      const name = repo();
      const blobs = join(stack.home, '.cache/huggingface/hub', `models--${name.replace('/', '--')}`, 'blobs');
      writeFiles(blobs, { [hash('sha256', weights)]: content });
      const job = await store.download(name);
      expect(holdsWeights(job)).toBe(true);
      expect([hub.bytesSent, statSync(join(job.dest, 'model.safetensors')).nlink]).toEqual(
        content === weights ? [0, 2] : [weights.length, 1],
      );
    }
  });
});

describe('guards', () => {
  test('a gated repository says what is missing, and the token stays with the Hub', async () => {
    hub.addRepo('org/gated', { 'm-Q4_K_M.gguf': weights }, { gated: true });
    hub.tokens.set('hf_new', 'licence not accepted').set('hf_narrow', 'no gated right').set('hf_good', 'granted');
    const refusals = {
      '': 'no Hugging Face token is set',
      hf_old: 'invalid or has expired',
      hf_new: 'licence of org/gated has not been accepted',
      hf_narrow: 'lacks the right to read gated repositories',
    };
    for (const [token, refusal] of Object.entries(refusals)) {
      await setToken(token);
      await expect(store.call('plan', { modelId: 'org/gated' })).rejects.toThrow(refusal);
    }
    expect(hub.bytesSent).toBe(0);
    await setToken('hf_good');
    expect(await store.download('org/gated')).toMatchObject({ status: 'done' });
    const atFileHost = hub.requests.filter(({ host }) => host === 'files');
    expect(new Set(atFileHost.map(({ authorization }) => authorization))).toEqual(new Set([undefined]));
    await setToken('');
  });

  test('a model that the disk cannot hold is refused before any transfer', async () => {
    const name = repo(small);
    const action = (await store.call('plan', { modelId: name })).action!;
    hub.addRepo(name, small, { claimedBytes: 2 ** 50 });
    await expect(store.call('plan', { modelId: name })).rejects.toThrow('GiB of disk');
    const job = await store.ended(await store.enqueue({ ...action, files: ['model.safetensors'], bytes: 2 ** 50 }));
    expect([job.error, hub.bytesSent]).toEqual([expect.stringContaining('GiB of disk'), 0]);
  });

  test('a name from the Hub does not leave the store', async () => {
    const name = repo({ '../../../out-Q4_K_M.gguf': 'x', 'a\\..\\..\\b-Q4_K_M.gguf': 'x', 'm-Q8_0.gguf': 'x' });
    const { action } = await store.call('plan', { modelId: name });
    expect(action!.files).toEqual(['m-Q8_0.gguf']);
    const job = await store.ended(await store.enqueue({ ...action!, files: ['../../../out-Q4_K_M.gguf'] }));
    expect(job.error).toContain('not those that were approved');
    await expect(store.call('plan', { modelId: '../..' })).rejects.toThrow('No stored or catalog model');
  });

  test('a job and a delete need their own ticket, and a repeated request is the same job', async () => {
    const action = (await store.call('plan', { modelId: repo(small) })).action!;
    const request = { id: randomUUID(), action, ticket: store.ticket(action) };
    await expect(store.call('enqueue', { ...request, action: { ...action, dest: scratch } })).rejects.toThrow(
      'not signed',
    );
    await store.ended(await store.call('enqueue', request));
    expect(await store.call('enqueue', request)).toMatchObject({ id: request.id, status: 'done' });
    const removal = { kind: 'delete_model', modelId: action.modelId, dest: action.dest } as const;
    await expect(store.call('delete', { action: removal, ticket: request.ticket })).rejects.toThrow('not signed');
  });

  test('delete follows no link, and takes no other model', async () => {
    const outside = join(scratch, 'outside');
    writeFiles(outside, { 'kept.gguf': 'x' });
    writeFiles(inStore('mixed'), { ...small, 'beside.gguf': 'x' });
    symlinkSync(outside, inStore('mixed', 'linked'));
    symlinkSync(join(outside, 'kept.gguf'), inStore('link.gguf'));
    await expect(store.delete(inStore('mixed', 'linked', 'kept.gguf'))).rejects.toThrow('behind a link');
    await expect(store.delete(inStore())).rejects.toThrow('not inside');
    await store.delete(inStore('link.gguf'));
    await store.delete(inStore('mixed'));
    expect([filesIn(outside), filesIn(inStore('mixed'))]).toEqual([['kept.gguf'], ['beside.gguf']]);
    expect(readdirSync(inStore())).not.toContain('link.gguf');
  });
});

test("Ollama's pulls go through the same queue", async () => {
  const finish = Promise.withResolvers<undefined>();
  const ollama = createServer((request, response) => {
    void json(request).then(async (body) => {
      if ((body as { model: string }).model !== 'tiny') return response.end('{"error":"file does not exist"}\n');
      response.write('{"status":"pulling manifest"}\n{"status":"pulling a","digest":"a","total":200,"completed":50}\n');
      await finish.promise;
      return response.end('{"status":"success"}\n');
    });
  });
  await once(ollama.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(ollama.address() as AddressInfo).port}`;
  const pull = (model: string) => store.enqueue({ kind: 'pull', model, origin });
  try {
    const job = await store.until(await pull('tiny'), ({ percent }) => percent === 25);
    finish.resolve(undefined);
    expect(await store.ended(job)).toMatchObject({ modelId: 'ollama:tiny', status: 'done', bytes: 200 });
    expect((await store.ended(await pull('typo'))).error).toContain('file does not exist');
  } finally {
    ollama.close().closeAllConnections();
  }
  expect((await store.ended(await pull('tiny'))).nextStep).toContain('Ollama is running');
});

test("an engine's build appears only when it is checked and whole", async () => {
  const archive = (files: Files) => {
    const folder = join(scratch, randomUUID());
    writeFiles(folder, files);
    return execFileSync('tar', ['-cz', '-C', folder, '.']);
  };
  const build = `bin-${process.platform === 'darwin' ? 'macos' : 'ubuntu'}-cuda-12.8-${process.arch}`;
  hub.addRelease('ggml-org/llama.cpp', 'b1', {
    [`llama-b1-${build}.tar.gz`]: archive({ 'llama-b1/llama-server': '#!/bin/sh\necho runs' }),
    [`cudart-llama-b1-${build}.tar.gz`]: archive({ [`cudart-llama-b1-${build}/libcudart.so`]: '' }),
  });
  hub.addRelease('ggml-org/llama.cpp', 'v0.3.0', { 'nightly-tag.txt': 'b1\n' });
  await expect(store.call('planEngine', { engine: 'llamacpp' })).rejects.toThrow('b1 has no build for');
  const action = await store.call('planEngine', { engine: 'llamacpp', vendor: 'nvidia' });

  hub.faults.push('corrupt');
  const job = await store.ended(await store.enqueue(action));
  expect(job).toMatchObject({ modelId: 'engine:llamacpp', error: expect.stringContaining('published checksum') });
  expect([job.dest, existsSync(job.dest)]).toEqual([join(store.layout.enginesDir, 'llamacpp', 'b1'), false]);

  await store.ended(await store.enqueue(action));
  expect(filesIn(job.dest)).toEqual(['llama-b1', 'llama-b1/libcudart.so', 'llama-b1/llama-server']);
  expect(execFileSync(join(job.dest, 'llama-b1', 'llama-server'), { encoding: 'utf8' })).toBe('runs\n');
});
