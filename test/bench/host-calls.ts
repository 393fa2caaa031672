// The operations that reach engines, the Hub and the host's network. Ollama is real; the rest are stand-ins.
import { hash, randomBytes } from 'node:crypto';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MiB } from '@orchestrator/proto';
import { findTool } from '../real/support/find-tool.ts';
import { writeRecitingModel } from '../real/support/reciting-model.ts';
import { eventually } from '../support/eventually.ts';
import { safetensorsModel } from '../support/safetensors-model.ts';
import { writeFiles } from '../support/files.ts';
import type { ScriptedHub } from '../support/scripted-hub.ts';
import type { Stack } from '../support/stack.ts';
import { standInScript } from '../support/stand-in-script.ts';
import { fresh, makerOn, type Recipe } from './recipe.ts';

export const hostOperations =
  /^(start|stop|pull)_|^remove_(model|vllm)|^delete_(local|late)|download_|^control_download|_updates$|^(list_hub_models|fit_model|engine_logs|rotate_token|set_listen_host)$/;

function after<Input>(action: () => Promise<unknown>, input: Input): () => Promise<NoInfer<Input>> {
  return () => action().then(() => input);
}

/** Gives a stack that has yet to start a GPU, engines and a hub. */
export function equip(stack: Stack, hub: ScriptedHub) {
  const bin = mkdirSync(join(stack.home, 'bin'), { recursive: true })!;
  const ollama = findTool('ollama');
  if (!ollama) throw new Error('This needs Ollama, which `npm run test:real` sets up.');
  symlinkSync(ollama, join(bin, 'ollama'));
  const programs = {
    'nvidia-smi': "#!/bin/sh\necho 'GPU-0, 00000000:01:00.0, Card, 48000, 48000'\n",
    ...Object.fromEntries(['llama-server', 'vllm', 'late-infer'].map((name) => [name, standInScript(bin, name)])),
  };
  for (const [name, script] of Object.entries(programs)) writeFileSync(join(bin, name), script, { mode: 0o755 });
  Object.assign(stack.env, hub.env, { PATH: `${bin}:${stack.env.PATH!}` });
}

export function hostRecipesFor(stack: Stack, hub: ScriptedHub): Recipe[] {
  const made = makerOn(stack);
  const store = join(stack.stateDir, 'models');
  const gguf = (name = `${fresh()}.gguf`) => {
    writeRecitingModel(join(store, name));
    return name;
  };
  const onHub = () => {
    const model_id = `acme/${fresh()}`;
    hub.addRepo(model_id, { ...safetensorsModel(8), 'model.safetensors': randomBytes(MiB) });
    return { model_id };
  };
  const release = () => {
    const installer = fresh();
    const name = `Late-1.0.0-linux-${process.arch === 'x64' ? 'x86_64' : process.arch}.AppImage`;
    hub.addRelease('Unaware-Kerbin/late', `v1.0.${Date.now()}`, { [name]: installer });
    return { app: 'late' as const, sha256: hash('sha256', installer) };
  };
  writeFiles(join(store, 'acme--large'), safetensorsModel(16));
  const [tiny, large, compiled] = [
    { model_id: gguf('tiny.gguf'), wait: true },
    { model_id: 'acme/large' },
    { model: 'acme/compiled' },
  ];

  const stopAll = async () => {
    for (const { backend, phase } of (await stack.call('list_engines', {})).instances)
      if (phase !== 'stopped') await stack.call('stop_model', { backend_id: backend });
  };
  const running = async () => ({ backend_id: (await stack.call('start_model', tiny)).backend });
  const compilesEnded = () =>
    eventually(async () => {
      if ((await stack.call('list_engines', {})).compiles.some(({ phase }) => phase !== 'ready'))
        throw new Error('A compile has not ended.');
    });
  const compile = async (model: string) => {
    await compilesEnded();
    await stack.call('pull_late_infer', { model });
    await compilesEnded();
    return { model };
  };

  return [
    ['list_hub_models', () => ({ q: onHub().model_id })],
    ['fit_model', onHub, 'on the Hub'],
    ['fit_model', () => ({ model_id: tiny.model_id }), 'stored'],
    ['download_local_model', onHub],
    [
      'control_download',
      async () => {
        hub.holdAt = 0;
        const { model_id } = await made('download_local_model', onHub());
        const { id } = (await stack.call('list_downloads', {})).find(({ modelId }) => modelId === model_id)!;
        return { id, verb: 'cancel' as const };
      },
    ],
    ['delete_local_model', () => ({ model_id: gguf(), confirm: true })],
    ['start_model', after(stopAll, tiny)],
    ['engine_logs', running],
    ['stop_model', running],
    ['remove_model', running],
    ['start_llamacpp', after(stopAll, { model_path: join(store, tiny.model_id) })],
    ['stop_llamacpp', after(running, {})],
    ['start_vllm', after(stopAll, large)],
    ['stop_vllm', () => made('start_vllm', large)],
    ['remove_vllm', () => made('start_vllm', large)],
    ['start_ollama', after(stopAll, {})],
    ['stop_ollama', after(() => made('start_ollama', {}), {})],
    [
      'pull_late_infer',
      async () => {
        await compilesEnded();
        return { model: `acme/${fresh()}` };
      },
    ],
    ['start_late_infer', after(() => stopAll().then(() => compile(compiled.model)), compiled)],
    ['stop_late_infer', after(() => made('start_late_infer', compiled), {})],
    ['delete_late_infer', async () => ({ ...(await compile(`acme/${fresh()}`)), confirm: true })],
    ['check_updates', () => ({ app: release().app })],
    [
      'download_update',
      () => {
        hub.reset();
        return release();
      },
    ],
    ['set_listen_host', () => ({ host: '127.0.0.1' })],
    ['rotate_token', () => ({})],
  ];
}
