import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Bus } from '@orchestrator/common';
import {
  type BackendSettings,
  type BackendStatus,
  type BackendType,
  engines,
  type ModelAddress,
} from '@orchestrator/proto';
import type { Adapter, ServedModel } from '../adapters/adapter.ts';
import { Refusal } from '../adapters/refusal.ts';
import { describeBackend, findModel, offersTools, runsHere } from './describe-backend.ts';
import { backendFailure, explainFailure, networkCode } from './failures.ts';
import { Rest } from './rest.ts';

type Loader = (settings: BackendSettings, host: Host) => Promise<Adapter>;

interface Host {
  bus: Bus;
  dataDir: string;
}

const openAi: Loader = async (settings) => new (await import('../adapters/openai.ts')).OpenAiAdapter(settings);

/** Loaded on first use, to keep the start quick. */
const adapters: Record<BackendType, Loader> = {
  openai: openAi,
  vllm: openAi,
  llamacpp: openAi,
  lateinfer: openAi,
  anthropic: async (settings) => new (await import('../adapters/anthropic.ts')).AnthropicAdapter(settings),
  'claude-cli': async (settings, { bus }) =>
    new (await import('../adapters/claude-cli.ts')).ClaudeCliAdapter(settings, bus),
  cursor: async (settings, { dataDir }) => new (await import('../adapters/cursor.ts')).CursorAdapter(settings, dataDir),
  http: async (settings) => new (await import('../adapters/webhook.ts')).WebhookAdapter(settings),
  ollama: async (settings) => new (await import('../adapters/ollama.ts')).OllamaAdapter(settings),
};

/** How long a check holds. A server that was down is looked at again sooner, since someone may be starting it. */
const freshForMs = {
  server: { ready: 10_000, notReady: 500 },
  cloud: { ready: 600_000, notReady: 10_000 },
};
/** How long a message waits for a new check before it goes by the last one. */
const routingPatienceMs = 150;

/** One model server: how to talk to it, and whether it is ready. */
export class Backend {
  readonly rest: Rest;
  /** Turns false when its server refuses tools. */
  takesTools: boolean;
  private loaded: Promise<Adapter> | undefined;
  /** Where engine-manager last said that this model is. */
  private leased: { address: ModelAddress; adapter: Promise<Adapter> } | undefined;
  private served: ServedModel[] = [];
  private checking: Promise<BackendStatus> | undefined;
  private last: { status: BackendStatus; expiresAt: number } | undefined;

  constructor(
    readonly settings: BackendSettings,
    private readonly host: Host,
  ) {
    this.rest = new Rest(settings.id);
    this.takesTools = offersTools(settings);
  }

  async adapter(address?: ModelAddress): Promise<Adapter> {
    if (address) return this.adapterAt(address);
    return (this.loaded ??= this.loader()(this.settings, this.host));
  }

  private adapterAt(address: ModelAddress): Promise<Adapter> {
    const { baseUrl, apiKey, contextTokens } = address;
    if (!this.leased || !isDeepStrictEqual(this.leased.address, address)) {
      const settings = {
        ...this.settings,
        baseUrl,
        shownUrl: baseUrl,
        apiKey: apiKey ?? this.settings.apiKey,
        contextTokens,
      };
      this.leased = { address, adapter: this.loader()(settings, this.host) };
    }
    return this.leased.adapter;
  }

  /** For choosing who answers: it contacts no cloud, and a server that hangs delays one message only. */
  async status(): Promise<BackendStatus> {
    const { last } = this;
    if (last && Date.now() < last.expiresAt) return this.withRest(last.status);
    if (!this.settings.probe) return this.withRest(await this.inspect(false));
    return this.withRest(
      await (last ? Promise.race([this.check(), sleep(routingPatienceMs, last.status)]) : this.check()),
    );
  }

  /** For listings: it waits for the check, and reads a cloud's models too. */
  async fullStatus(): Promise<BackendStatus> {
    return this.withRest(this.last && Date.now() < this.last.expiresAt ? this.last.status : await this.check());
  }

  /** Whether a prompt for `model` stays where the owner allows device output. When that cannot be told, it does not. */
  async keepsPrivate(model: string, address?: ModelAddress): Promise<boolean> {
    const { local, trusted, type, discovered, probeTimeoutMs } = this.settings;
    if (trusted) return true;
    if (!local || (type !== 'ollama' && !discovered)) return local;
    const served = await (await this.adapter(address)).listModels(AbortSignal.timeout(probeTimeoutMs)).catch(() => []);
    const listed = findModel(served, model);
    return listed !== undefined && runsHere(this.settings, listed);
  }

  /** As far as the config or the server's last list has said. llama-server ignores the model's name. */
  contextTokens(model: string): number | undefined {
    const { contextTokens, type } = this.settings;
    const only = type === 'llamacpp' && this.served.length === 1 ? this.served[0] : undefined;
    return contextTokens ?? (only ?? findModel(this.served, model))?.contextTokens;
  }

  forgetStatus(): void {
    this.last = undefined;
  }

  private loader(): Loader {
    const { id, type, needsKey, apiKey, secretNames } = this.settings;

    if (needsKey && !apiKey) {
      const name = secretNames[0];
      throw backendFailure(`${id} has no key.`, name ? `Set ${name} in .env.` : 'Name its key in apiKeyEnv.');
    }
    return adapters[type];
  }

  private withRest(status: BackendStatus): BackendStatus {
    const problem = this.rest.failure()?.problem;
    return problem ? { ...status, ready: false, reason: `${problem.error} ${problem.nextStep}` } : status;
  }

  private check(): Promise<BackendStatus> {
    const { probe, listsModels = false, type } = this.settings;
    return (this.checking ??= this.inspect(probe || listsModels).then((status) => {
      const freshFor = freshForMs[probe && type !== 'claude-cli' ? 'server' : 'cloud'];
      this.last = { status, expiresAt: Date.now() + freshFor[status.ready ? 'ready' : 'notReady'] };
      this.checking = undefined;
      return status;
    }));
  }

  /** A model that we run is ready also while it is stopped, since a message starts it. */
  private async inspectOnDemand(): Promise<BackendStatus> {
    const instances = await this.host.bus.call(engines.instances, {}).catch(() => []);
    const running = instances.some(({ backend, phase }) => backend === this.settings.id && phase === 'running');
    return { ...describeBackend(this.settings, undefined), onDemand: true, running };
  }

  private async inspect(contact: boolean): Promise<BackendStatus> {
    if (this.settings.onDemand) return this.inspectOnDemand();
    try {
      this.loader();
      return describeBackend(this.settings, contact ? await this.servedModels() : undefined);
    } catch (error) {
      const { problem } = explainFailure(this.settings, error);
      // Any other answer on a well-known port may come from some unrelated program.
      const running = error instanceof Refusal && (error.status === 401 || error.status === 503);
      return {
        ...describeBackend(this.settings, undefined),
        ready: false,
        running,
        reason: `${problem.error} ${problem.nextStep}`,
      };
    }
  }

  /** Undefined when the server keeps no list. */
  private async servedModels(): Promise<ServedModel[] | undefined> {
    const { id, type, probe, probeTimeoutMs, discovered } = this.settings;
    const adapter = await this.adapter();
    const signal = AbortSignal.timeout(probeTimeoutMs);
    try {
      return (this.served = await adapter.listModels(signal));
    } catch (error) {
      const status = error instanceof Refusal ? error.status : undefined;
      // A cloud whose list is slow, or closed to this key, can still chat.
      if (!probe && (signal.aborted || (status !== 401 && !networkCode(error)))) return undefined;
      if (signal.aborted) {
        throw backendFailure(
          `${id} did not answer within ${String(probeTimeoutMs)} ms.`,
          'Check its server, or raise probeTimeoutMs.',
        );
      }
      if (type === 'openai' && !discovered && status === 404) return undefined;
      throw error;
    }
  }
}
