import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach } from '@jest/globals';
import type { Instance } from '@orchestrator/proto';
import { writeRecitingModel } from '../real/support/reciting-model.ts';
import { eventually } from './eventually.ts';
import { ScriptedHub } from './scripted-hub.ts';
import { Stack } from './stack.ts';
import { standInScript } from './stand-in-script.ts';

export interface Launched {
  name: string;
  model: string;
  args: string[];
  env: Record<string, string | undefined>;
  pid: number;
  worker?: number;
}

export function isAlive(pid: number) {
  try {
    process.kill(pid, 0);
    // Where nothing reaps orphans, one that has ended is still listed.
    return !(
      process.platform === 'linux' && /State:\tZ.*Threads:\t1\n/s.test(readFileSync(`/proc/${pid}/status`, 'utf8'))
    );
  } catch {
    return false;
  }
}

export function reaches(stack: Pick<Stack, 'call'>, backend: string, phase: Instance['phase']) {
  return eventually(async () => {
    const instance = (await stack.call('list_engines', {})).instances.find(
      (candidate) => candidate.backend === backend,
    );
    if (instance?.phase !== phase) throw new Error(`It is not ${phase}: ${JSON.stringify(instance)}`);
    return instance;
  });
}

/** For each test, a stack on a computer with stand-ins for its GPUs, its engines and the Hub. */
export function useWorkstation() {
  const world = {
    ...({} as { stack: Stack; hub: ScriptedHub; bin: string }),

    /** `cards` are each one's total and free MiB. */
    async boot({
      cards = [[24_000, 24_000]],
      engines = ['llama-server'],
      config = '',
      env = {},
    }: { cards?: number[][]; engines?: string[]; config?: string; env?: Record<string, string> } = {}) {
      const { stack, bin } = world;
      const lines = cards.map(
        ([total, free], index) => `GPU-${index}, 00000000:0${index + 1}:00.0, Card, ${total!}, ${free!}`,
      );
      if (cards.length > 0)
        writeFileSync(join(bin, 'nvidia-smi'), `#!/bin/sh\necho '${lines.join('\n')}'\n`, { mode: 0o755 });
      for (const name of engines) writeFileSync(join(bin, name), standInScript(bin, name), { mode: 0o755 });
      if (config) stack.writeConfig(config);
      Object.assign(stack.env, env);
      return stack.launch();
    },

    /** Puts a tiny GGUF in the store, and gives its id. */
    stored(name: string) {
      mkdirSync(join(world.stack.stateDir, 'models'), { recursive: true });
      writeRecitingModel(join(world.stack.stateDir, 'models', `${name}.gguf`));
      return `${name}.gguf`;
    },

    start: (name: string) => world.stack.call('start_model', { model_id: world.stored(name), wait: true }),
    config: () => readFileSync(join(world.stack.home, 'agents.config.yaml'), 'utf8'),

    launches() {
      const file = join(world.bin, 'launches.jsonl');
      return existsSync(file)
        ? readFileSync(file, 'utf8')
            .trim()
            .split('\n')
            .map((line) => JSON.parse(line) as Launched)
        : [];
    },

    /** Holds every load, or one model's replies, until the returned function is called. */
    hold(what: string) {
      writeFileSync(join(world.bin, `hold-${what}`), '');
      return () => rmSync(join(world.bin, `hold-${what}`));
    },

    async answer(pin: string, message = 'Hi') {
      const reply = (await world.stack.call('chat_send', { message, pin })).messages.at(-1)!;
      return reply.error ?? reply.content;
    },
  };
  beforeEach(async () => {
    world.hub = await ScriptedHub.start();
    world.stack = await Stack.prepare({ env: { ...world.hub.env, OPENAI_API_KEY: 'cloud-key' } });
    world.bin = mkdirSync(join(world.stack.home, 'bin'), { recursive: true })!;
    // An engine that this computer really has must not be found.
    const others = process.env
      .PATH!.split(':')
      .filter(
        (folder) => !['llama-server', 'ollama', 'vllm', 'nvidia-smi'].some((name) => existsSync(join(folder, name))),
      );
    world.stack.env.PATH = [world.bin, ...others].join(':');
  });
  afterEach(async () => {
    for (const pid of world.launches().flatMap(({ pid, worker }) => [pid, worker ?? pid]))
      if (isAlive(pid)) process.kill(pid, 'SIGKILL');
    await Promise.all([world.stack.dispose(), world.hub.stop()]);
  });
  return world;
}
