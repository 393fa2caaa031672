import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serviceNames } from '@orchestrator/proto';
import { stringify } from 'yaml';
import { findTool } from '../real/support/find-tool.ts';
import { writeRecitingModel } from '../real/support/reciting-model.ts';
import { eventually } from '../support/eventually.ts';
import { Program } from '../support/program.ts';
import { ScriptedHub } from '../support/scripted-hub.ts';
import { ScriptedModel } from '../support/scripted-model.ts';
import { repository, Stack } from '../support/stack.ts';
import { standInScript } from '../support/stand-in-script.ts';

export const parts = ['nats', ...serviceNames, 'second router'] as const;
export type Part = (typeof parts)[number];

export const cloudKey = 'key-of-the-cloud-alone';
const heapCap = '--max-old-space-size=256';

/** The product as compose runs it, a process for each part, with a local model, a cloud, a hub and an engine around it. */
export class Rig {
  readonly workspace: string;
  /** Of every process that has run. */
  readonly history: { part: Part; program: Program }[] = [];
  engineBackend = '';
  readonly stack: Stack;
  readonly servers: { local: ScriptedModel; cloud: ScriptedModel; hub: ScriptedHub };

  private constructor(stack: Stack, servers: Rig['servers']) {
    this.stack = stack;
    this.servers = servers;
    this.workspace = mkdirSync(join(stack.home, 'projects'), { recursive: true })!;
  }

  static async start(teardown: AsyncDisposableStack) {
    const stop = (server: ScriptedModel | ScriptedHub) => server.stop();
    const local = teardown.adopt(await ScriptedModel.start(), stop);
    const cloud = teardown.adopt(await ScriptedModel.start(), stop);
    const hub = teardown.adopt(await ScriptedHub.start(), stop);
    const stack = await Stack.prepare({ env: { ...hub.env, CLOUD_API_KEY: cloudKey, NODE_OPTIONS: heapCap } });
    teardown.defer(() => stack.dispose());
    const rig = new Rig(stack, { local, cloud, hub });
    teardown.defer(() => rig.#leftBehind().forEach(({ pid }) => process.kill(pid, 'SIGKILL')));
    await rig.#setUp();
    await rig.revive(parts);
    return rig;
  }

  program(part: Part) {
    return this.history.findLast((one) => one.part === part)!.program;
  }

  /** Only the process itself, so that what it has started is left to its successor. */
  async signal(some: readonly Part[], signal: NodeJS.Signals) {
    const pids = some.map((part) => this.program(part).pid);
    for (const pid of pids) process.kill(pid, signal);
    await eventually(() => {
      if (pids.some((pid) => existsSync(`/proc/${pid}`))) throw new Error(`${some.join(', ')} outlived ${signal}.`);
    });
  }

  async revive(some: readonly Part[]) {
    await Promise.all(
      some.map((part) => {
        const program = this.#launch(part);
        this.history.push({ part, program });
        return program.prints(part === 'nats' ? /Server is ready/ : /"started"/);
      }),
    );
  }

  async health() {
    const response = await fetch(`${this.stack.origin}/health`);
    return (await response.json()) as { ok: boolean; services: Record<string, string> };
  }

  /** Stops it as a user would, and gives the command lines of whatever still runs. */
  async stop() {
    await this.signal(parts.slice(1), 'SIGTERM');
    await this.signal(['nats'], 'SIGTERM');
    return this.#leftBehind().map(({ command }) => command);
  }

  /** A first start in one process makes the secrets, and adds the engine's model. */
  async #setUp() {
    const { stack, servers } = this;
    const bin = mkdirSync(join(stack.home, 'bin'), { recursive: true })!;
    writeFileSync(join(bin, 'llama-server'), standInScript(bin, 'llama-server'), { mode: 0o755 });
    writeFileSync(join(bin, 'relay'), servers.local.baseUrl);
    stack.env.PATH = `${bin}:${stack.env.PATH!}`;
    const box = { type: 'llamacpp', baseUrl: servers.local.baseUrl, model: 'scripted', fallback: 'cloud' };
    const cloud = { type: 'openai', baseUrl: servers.cloud.baseUrl, model: 'scripted', apiKeyEnv: 'CLOUD_API_KEY' };
    stack.writeConfig(stringify({ backends: { box, cloud } }));
    await stack.launch();
    writeRecitingModel(join(stack.stateDir, 'models', 'tiny.gguf'));
    this.engineBackend = (await stack.call('start_model', { model_id: 'tiny.gguf', wait: true })).backend;
    await stack.call('add_allowed_dir', { path: this.workspace });
    await stack.launcher.end('SIGINT');
  }

  #launch(part: Part) {
    const { stack } = this;
    if (part !== 'nats')
      return stack.cli(['container', 'run', part.replace('second ', '')], { TMPDIR: join(stack.home, 'bin') });
    const nats = findTool('nats-server') ?? join(repository, '.cache', 'nats-server');
    return new Program(nats, ['--config', join(stack.stateDir, 'services', 'nats', 'nats.conf')]);
  }

  /** Whatever descends from the rig names its home, in its arguments or its environment. */
  #leftBehind() {
    return readdirSync('/proc').flatMap((pid) => {
      try {
        const [command = '', environment = ''] = ['cmdline', 'environ'].map((file) =>
          readFileSync(`/proc/${pid}/${file}`, 'utf8'),
        );
        return (command + environment).includes(this.stack.home) ? { pid: Number(pid), command } : [];
      } catch {
        // Not a process, or not ours to read.
        return [];
      }
    });
  }
}
