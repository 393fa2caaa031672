import type { BackendSettings, BackendStatus, BackendType } from '@orchestrator/proto';
import { type Adapter, Refusal, type ServedModel } from './adapter.ts';
import { backendFailure, explainFailure } from './failures.ts';

const openAi = async (settings: BackendSettings): Promise<Adapter> =>
  new (await import('./openai.ts')).OpenAiAdapter(settings);

/** Loaded on first use, to keep the start quick. */
const adapters: Partial<Record<BackendType, (settings: BackendSettings) => Promise<Adapter>>> = {
  openai: openAi,
  vllm: openAi,
  llamacpp: openAi,
  lateinfer: openAi,
  anthropic: async (settings) => new (await import('./anthropic.ts')).AnthropicAdapter(settings),
  http: async (settings) => new (await import('./webhook.ts')).WebhookAdapter(settings),
  ollama: async (settings) => new (await import('./ollama.ts')).OllamaAdapter(settings),
};

/** A server that was down is looked at again sooner, since someone may be starting it. */
const freshForMs = { ready: 10_000, notReady: 500 };

/** One model server: how to talk to it, and whether it is ready. */
export class Backend {
  private loaded: Promise<Adapter> | undefined;
  private check: { status: Promise<BackendStatus>; expiresAt: number } | undefined;

  constructor(readonly settings: BackendSettings) {}

  async adapter(): Promise<Adapter> {
    const { id, type, needsKey, apiKey, secretNames } = this.settings;
    const load = adapters[type];
    if (!load) {
      throw backendFailure(
        `${id} is of type ${type}, which this version cannot talk to.`,
        `Use one of type ${Object.keys(adapters).join(', ')}.`,
      );
    }
    if (needsKey && !apiKey) {
      const name = secretNames[0];
      throw backendFailure(`${id} has no key.`, name ? `Set ${name} in .env.` : 'Name its key in apiKeyEnv.');
    }
    return (this.loaded ??= load(this.settings));
  }

  status(): Promise<BackendStatus> {
    if (this.check && Date.now() < this.check.expiresAt) return this.check.status;
    const check = { status: this.inspect(), expiresAt: Infinity };
    void check.status.then(({ ready }) => (check.expiresAt = Date.now() + freshForMs[ready ? 'ready' : 'notReady']));
    this.check = check;
    return check.status;
  }

  /** Whether a prompt for `model` stays on machines that the owner trusts. When that cannot be told, it does not. */
  async keepsPrivate(model: string): Promise<boolean> {
    const { local, type, discovered, probeTimeoutMs } = this.settings;
    if (!local || (type !== 'ollama' && !discovered)) return local;
    const served = await (await this.adapter()).listModels(AbortSignal.timeout(probeTimeoutMs)).catch(() => []);
    const listed = find(served, model);
    return listed !== undefined && runsHere(this.settings, listed);
  }

  forgetStatus(): void {
    this.check = undefined;
  }

  private async inspect(): Promise<BackendStatus> {
    try {
      return describe(this.settings, await this.servedModels());
    } catch (error) {
      const { problem } = explainFailure(this.settings, error);
      // Any other answer on a well-known port may come from some unrelated program.
      const running = error instanceof Refusal && (error.status === 401 || error.status === 503);
      const reason = `${problem.error} ${problem.nextStep}`;
      return { ...describe(this.settings, undefined), ready: false, running, reason };
    }
  }

  /** Undefined when the server is not asked, or keeps no list. */
  private async servedModels(): Promise<ServedModel[] | undefined> {
    const { id, type, probe, probeTimeoutMs, discovered } = this.settings;
    const adapter = await this.adapter();
    if (!probe) return undefined;
    const signal = AbortSignal.timeout(probeTimeoutMs);
    try {
      return await adapter.listModels(signal);
    } catch (error) {
      if (signal.aborted) {
        throw backendFailure(
          `${id} did not answer within ${String(probeTimeoutMs)} ms.`,
          'Check its server, or raise probeTimeoutMs.',
        );
      }
      if (type === 'openai' && !discovered && error instanceof Refusal && error.status === 404) return undefined;
      throw error;
    }
  }
}

function describe(settings: BackendSettings, served: ServedModel[] | undefined): BackendStatus {
  const { id, type, discovered, secretNames, needsKey, shownUrl, nickname } = settings;
  // Behind an `openai` address may be a proxy to a paid cloud, whose other models are not for callers to pick.
  const offered =
    settings.local || discovered ? (served ?? []).filter((model) => !model.remote && !/embed/i.test(model.id)) : [];
  const model = settings.model || offered[0]?.id;
  const listed = find(served ?? [], model ?? '');
  const others =
    (type === 'llamacpp' || type === 'lateinfer') && served?.length === 1
      ? []
      : offered.filter((other) => other !== listed);
  // llama-server ignores the model's name, and `openai` servers may accept names that they do not list.
  const missing = !model || (served !== undefined && !listed && (type === 'ollama' || type === 'vllm'));
  return {
    id,
    type,
    ready: !missing,
    running: served && true,
    reason: missing ? missingModel(settings) : undefined,
    local: settings.local && (!listed || runsHere(settings, listed)),
    discovered,
    capabilities: ['text'],
    writesLocalFiles: false,
    secretNames,
    needsKey,
    baseUrl: shownUrl || undefined,
    model,
    modelChoices: [...(model ? [model] : []), ...others.map((other) => other.id)],
    nickname,
    hasLogo: false,
  };
}

function find(served: ServedModel[], model: string): ServedModel | undefined {
  return served.find(({ id }) => id === model || id === `${model}:latest`);
}

/** Any program may sit on a well-known port. llama-server and vLLM put their own names in `owned_by`. */
function runsHere({ type, discovered }: BackendSettings, model: ServedModel): boolean {
  return !model.remote && (!discovered || type === 'ollama' || model.owner === type);
}

function missingModel({ id, type, model }: BackendSettings): string {
  const what = model ? `does not have the model ${model}` : 'has no chat model';
  const remedy = type === 'ollama' ? `Run \`ollama pull ${model || 'llama3.2'}\`.` : 'Load it in that server.';
  return `${id} is running, but ${what}. ${remedy}`;
}
