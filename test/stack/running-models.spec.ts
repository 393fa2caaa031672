import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';

import { writeRecitingModel } from '../real/support/reciting-model.ts';
import { eventually } from '../support/eventually.ts';
import { writeFiles } from '../support/files.ts';
import { standInScript } from '../support/stand-in-script.ts';
import { isAlive, reaches, useWorkstation } from '../support/workstation.ts';

const world = useWorkstation();

test('on a bare computer, one call fetches the engine and the model, runs it and adds it; a stop leaves no process', async () => {
  const { stack, hub, bin } = world;
  writeRecitingModel(join(bin, 'tiny.gguf'));
  hub.addRepo('acme/tiny-GGUF', {
    'tiny-Q4_K_M.gguf': readFileSync(join(bin, 'tiny.gguf')),
    'tiny-Q8_0.gguf': readFileSync(join(bin, 'tiny.gguf')),
  });
  writeFiles(stack.home, { 'build/README': '' });
  writeFileSync(join(stack.home, 'build/llama-server'), standInScript(bin, 'llama-server'), { mode: 0o755 });
  const archive = execFileSync('tar', ['-cz', '-C', stack.home, 'build']);
  hub.addRelease(
    'ggml-org/llama.cpp',
    'b1',
    Object.fromEntries(
      ['ubuntu-x64', 'ubuntu-arm64', 'macos-arm64', 'macos-x64'].map((kind) => [
        `llama-b1-bin-${kind}.tar.gz`,
        archive,
      ]),
    ),
  );
  await world.boot({ cards: [], engines: [] });

  const started = await stack.call('start_model', { model_id: 'acme/tiny-GGUF', context_tokens: 2048, wait: true });
  expect(started).toMatchObject({ backend: 'llamacpp-tiny-q4-k-m', phase: 'running', contextTokens: 2048 });
  await eventually(async () => expect(await world.answer('auto')).toBe('tiny-Q4_K_M here'));
  expect((await stack.call('list_local_models', {})).models[0]).toMatchObject({
    quantization: 'Q4_K_M',
    running: true,
    backendId: started.backend,
  });
  const { args, env, pid } = world.launches()[0]!;
  expect(args.join(' ')).toMatch(/--host 127\.0\.0\.1 --port 80\d\d --ctx-size 2048 .*--gpu-layers 0/);
  expect(JSON.stringify([args, world.config(), stack.launcher.output])).not.toContain(env.LLAMA_API_KEY!);
  expect(JSON.stringify(env)).not.toContain('cloud-key');

  await stack.call('stop_model', { backend_id: started.backend });
  expect(isAlive(pid)).toBe(false);
  await stack.call('delete_local_model', { model_id: 'acme/tiny-GGUF', confirm: true });
  expect([world.config(), (await stack.call('list_local_models', {})).models[0]?.downloaded]).toEqual([
    'backends: {}\n',
    false,
  ]);
});

test("adding and removing a model keeps the user's comments, settings and line endings", async () => {
  const config =
    '# Mine\r\nbackends:\r\n  far: # a cloud\r\n    type: openai\r\n    model: ${MODEL}x\r\n\r\n# The end\r\n';
  const stack = await world.boot({ config });
  const { backend } = await world.start('one');
  expect(world.config()).toMatch(
    /^# Mine\r\n.*# a cloud.*llamacpp-one:\r\n {4}type: llamacpp.*weights: one\.gguf.*# The end\r\n$/s,
  );
  await stack.call('remove_model', { backend_id: backend });
  expect(world.config().replaceAll(/\s+/g, ' ')).toBe(config.replaceAll(/\s+/g, ' '));
  expect(existsSync(join(stack.stateDir, 'models/one.gguf'))).toBe(true);
});

test('a start returns at once, shows its log, and can be stopped while it loads', async () => {
  const stack = await world.boot();
  world.hold('load');
  const { backend } = await stack.call('start_model', { model_id: world.stored('one') });
  await reaches(stack, backend, 'loading');
  await eventually(async () =>
    expect((await stack.call('engine_logs', { backend_id: backend })).log).toBe('loading one\n'),
  );
  await stack.call('stop_model', { backend_id: backend });
  expect([isAlive(world.launches()[0]!.pid), (await stack.call('list_engines', {})).instances]).toEqual([false, []]);
});

test('a failed start names its cause and adds nothing; what is too big is not tried', async () => {
  const stack = await world.boot({ cards: [], config: 'engines: { memoryLimitMiB: 100 }' });
  expect(await world.start('hungry')).toMatchObject({
    phase: 'error',
    error: expect.stringContaining('ran out of memory'),
    nextStep: expect.stringContaining('shorter context'),
  });
  expect((await stack.call('engine_logs', { backend_id: 'llamacpp-hungry' })).log).toContain('cudaMalloc');
  world.hub.down = true;
  await expect(stack.call('start_model', { model_id: 'qwen2.5-0.5b-instruct' })).rejects.toMatchObject({
    problem: { code: 'too_large' },
  });
  expect([world.config(), world.launches().length, await stack.call('list_downloads', {})]).toEqual([
    expect.not.stringContaining('backends'),
    1,
    [],
  ]);
});

test('what a load really took corrects the estimate, also after a restart', async () => {
  const stack = await world.boot({ cards: [] });
  const estimate = async () => (await stack.call('fit_model', { model_id: world.stored('heavy') })).totalMiB;
  expect(await estimate()).toBeLessThan(100);
  await world.start('heavy');
  await stack.launcher.end('SIGTERM');
  await stack.launch();
  expect(await world.answer('llamacpp-heavy')).toBe('heavy here');
  expect(await estimate()).toBe(800);
});

test('two files of one name get a backend each, also while the first still loads', async () => {
  const stack = await world.boot();
  writeFiles(join(stack.stateDir, 'models'), {
    'b/one.gguf': readFileSync(join(stack.stateDir, 'models', world.stored('one'))),
  });
  world.hold('load');
  const backends = [
    await stack.call('start_model', { model_id: 'one.gguf' }),
    await stack.call('start_model', { model_id: 'b/one.gguf' }),
    await stack.call('start_model', { model_id: 'one.gguf' }),
  ];
  expect(backends.map(({ backend }) => backend)).toEqual(['llamacpp-one', 'llamacpp-one-2', 'llamacpp-one']);
});

test('a new context restarts a model, unless it would not fit', async () => {
  const stack = await world.boot({ cards: [], config: 'engines: { memoryLimitMiB: 1000 }' });
  const { backend: model_id } = await world.start('one');
  await expect(stack.call('start_model', { model_id, context_tokens: 2 ** 24 })).rejects.toMatchObject({
    problem: { code: 'too_large' },
  });
  expect(isAlive(world.launches()[0]!.pid)).toBe(true);
  await stack.call('start_model', { model_id, context_tokens: 1024, wait: true });
  await eventually(() => expect(world.config()).toContain('contextTokens: 1024'));
  expect(world.launches().map(({ pid }) => isAlive(pid))).toEqual([false, true]);
});

test('comments under an empty `backends` stay', async () => {
  await world.boot({ config: 'backends: # none yet\n  # old:\n  #   type: ollama\n' });
  await world.start('one');
  await eventually(() => expect(world.config()).toMatch(/# none yet.*# old:.*# {3}type: ollama.*llamacpp-one:/s));
});

test('a start that waits for its download goes on after a restart', async () => {
  const stack = await world.boot();
  world.hub.addRepo('acme/two-GGUF', {
    'two-Q4_K_M.gguf': Buffer.concat([
      readFileSync(join(stack.stateDir, 'models', world.stored('one'))),
      Buffer.alloc(2 ** 25),
    ]),
  });
  await stack.call('fit_model', { model_id: 'acme/two-GGUF' });
  world.hub.holdAt = world.hub.bytesSent + 2 ** 23;
  const { backend } = await stack.call('start_model', { model_id: 'acme/two-GGUF' });
  await reaches(stack, backend, 'downloading');
  await stack.launcher.end('SIGTERM');
  world.hub.holdAt = Infinity;
  await stack.launch();
  await eventually(async () => expect(await world.answer(backend)).toBe('two-Q4_K_M here'));
});

test('a config whose backends are an alias is left as it is, and the model says why', async () => {
  const config = 'mine: &mine\n  far: { type: openai, model: x }\nbackends: *mine\n';
  const stack = await world.boot({ config });
  const { backend } = await world.start('one');
  await eventually(async () => expect((await reaches(stack, backend, 'running')).detail).toContain('from an alias'));
  expect(world.config()).toBe(config);
});

test('a stop ends a worker that has left its parent and ignores SIGTERM, and leaves a stranger on the port alone', async () => {
  const stack = await world.boot();
  const { backend, port } = await world.start('stubborn');
  const { pid, worker = 0 } = world.launches()[0]!;
  process.kill(pid, 'SIGKILL');
  await eventually(() => expect(isAlive(pid)).toBe(false));
  const heard: string[] = [];
  const stranger = createServer((request, response) => void (heard.push(request.method!), response.end('{}'))).listen(
    port,
    '127.0.0.1',
  );
  await once(stranger, 'listening');
  try {
    expect((await reaches(stack, backend, 'error')).error).toContain('it was killed');
    expect(isAlive(worker)).toBe(false);
    expect(await world.answer(backend)).toBe('stubborn here');
    expect([stranger.listening, heard]).toEqual([true, expect.not.arrayContaining(['POST'])]);
  } finally {
    stranger.close();
  }
});

test('after SIGKILL the engine is adopted, one that was loading is added, and a clean stop ends them', async () => {
  const stack = await world.boot();
  await world.start('one');
  const release = world.hold('load');
  await stack.call('start_model', { model_id: world.stored('two') });
  await eventually(() => expect(world.launches()).toHaveLength(2));
  await stack.launcher.end();
  release();
  await stack.launch();
  await eventually(async () =>
    expect([await world.answer('llamacpp-one'), await world.answer('llamacpp-two')]).toEqual(['one here', 'two here']),
  );
  expect(world.launches()).toHaveLength(2);
  await stack.launcher.end('SIGTERM');
  expect(world.launches().filter(({ pid }) => isAlive(pid))).toEqual([]);
});

test('an idle model is unloaded, and a message starts it again with a named wait', async () => {
  const stack = await world.boot({ config: 'engines: { idleMs: 300 }' });
  const { backend } = await world.start('one');
  await reaches(stack, backend, 'stopped');
  const release = world.hold('load');
  const { id: thread_id } = await stack.call('chat_send', { message: 'Hi', wait: false });
  await eventually(async () =>
    expect((await stack.call('chat_get', { thread_id })).messages[1]?.thinkingPhase).toBe('loading'),
  );
  release();
  expect((await stack.settled(thread_id)).messages[1]?.content).toBe('one here');
});

test('the least recently used idle model makes room, and a busy one is waited for', async () => {
  const stack = await world.boot({ cards: [[1500, 1500]] });
  const running = () => world.launches().flatMap(({ pid, model }) => (isAlive(pid) ? model : []));
  await world.start('one');
  await world.start('two');
  await eventually(async () => expect(await world.answer('llamacpp-one')).toBe('one here'));
  expect((await stack.call('fit_model', { model_id: world.stored('three') })).unloads).toEqual(['llamacpp-two']);
  await world.start('three');
  expect(running()).toEqual(['one', 'three']);

  const [releaseOne] = [world.hold('one'), world.hold('three')];
  const replies = ['one', 'three'].map((name) =>
    stack.call('chat_send', { message: 'Hi', pin: `llamacpp-${name}`, wait: false }),
  );
  await Promise.all(replies);
  const waiting = world.answer('llamacpp-two');
  await eventually(async () =>
    expect((await reaches(stack, 'llamacpp-two', 'queued')).detail).toContain('Waiting for the memory of'),
  );
  releaseOne();
  expect([await waiting, running()]).toEqual(['two here', ['three', 'two']]);
  expect((await stack.settled((await replies[0]!).id)).messages[1]?.content).toBe('one here');
});

test('a debate between models that do not fit together loads each once', async () => {
  const stack = await world.boot({ cards: [[900, 900]], config: 'debate: { stallMs: 200 }' });
  for (const name of ['one', 'two', 'three'])
    await stack.call('stop_model', { backend_id: (await world.start(name)).backend });
  const { messages } = await stack.call('chat_send', { message: 'Which?', pin: 'debate' });
  expect(messages.slice(1).map(({ phase, status }) => `${phase!} ${status}`)).toEqual([
    ...Array<string>(3).fill('debate finished'),
    'synthesis finished',
  ]);
  expect(
    world
      .launches()
      .slice(3)
      .map(({ model }) => model)
      .sort(),
  ).toEqual(['one', 'three', 'two']);
});

test('the command line starts, lists, stops and works out a fit', async () => {
  const cli = async (...args: string[]) => {
    const program = world.stack.cli(args);
    return `${String(await program.exited)} ${program.output}`;
  };
  const file = join(world.stack.stateDir, 'models', world.stored('one'));
  expect(JSON.parse((await cli('fit', file, '--context', '8192', '--json')).slice(2))).toMatchObject({
    weightsMiB: expect.any(Number),
    kvMiB: 2,
    totalMiB: expect.any(Number),
  });
  await world.boot();
  expect(await cli('models', 'start', 'one.gguf')).toMatch(/^0 .*llamacpp-one: Running\n$/s);
  expect(await cli('models')).toMatch(/Card .*llamacpp-one +Running.*one\.gguf +Fits/s);
  expect(await cli('models', 'stop', 'llamacpp-one')).toMatch(/^0 Stopped/);
  expect(await cli('models', 'start', world.stored('hungry'))).toMatch(/^1 .*ran out of memory/s);
});
