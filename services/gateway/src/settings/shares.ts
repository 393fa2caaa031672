import type { Environment } from '@orchestrator/common';
import {
  type BackendConfig,
  type BackendSettings,
  type Config,
  defaultBaseUrls,
  isLoopback,
  OrchestratorError,
  type Shares,
} from '@orchestrator/proto';
import { withBuiltIn } from './built-in.ts';
import { discoveryCandidates } from './discovery.ts';
import { hubSettings } from './hub-settings.ts';
import { keyFor, withoutSecrets } from './keys.ts';
import { ownServers, servedBy } from './served.ts';

const defaultIdleMs = 30 * 60_000;
const forEngines =
  /^(AGENT_ORCHESTRATOR_(BUNDLE_BIN|LATE_INFER)|LATE_(COMPILED_DIR|HF_HOME|MLC_COMPILE|INFER_INTEL_PYTHON)|OLLAMA_MODELS|HSA_OVERRIDE_GFX_VERSION)$/;
const defaultWebhookTimeoutMs = 120_000;
const defaultProbeTimeoutMs = 2000;
/** Each reply is a process of some hundreds of megabytes. */
const claudeProcesses = 4;
/** A message may wait for a probe, and must be stored before its call's deadline. */
const longestProbeTimeoutMs = 8000;

/** Splits the settings by who needs them. Keys go to the router alone. */
export function sharesOf(config: Config, variables: Environment, allowlist: string[] = []): Shares {
  const workspaceCwd = config.workspace?.cwd || variables.WORKSPACE_CWD;
  const configured = Object.entries(config.backends).map(([id, backend]) =>
    settingsFor(id, backend, variables, config.defaults?.model),
  );
  const candidates = discoveryCandidates(variables.AGENT_ORCHESTRATOR_DISCOVERY);
  const { routing, debate, late, team, budget, research, embedding } = config;
  const toolServers = Object.entries(config.toolServers);
  const claudeCommands = Object.entries(config.backends).flatMap(([id, backend]) =>
    backend.type === 'claude-cli' ? [[id, backend.command ?? 'claude'] as const] : [],
  );
  const served = servedBy(config, configured);
  const hub = hubSettings(variables);
  // Adding a model must not hide the servers that were found, nor show one of ours twice.
  const ourPorts = served.flatMap(({ engine, port }) =>
    engine === 'ollama' || engine === 'lmstudio' ? [] : String(port),
  );
  const found = configured.every(({ onDemand }) => onDemand)
    ? candidates.filter(({ baseUrl }) => !ourPorts.includes(new URL(baseUrl).port))
    : [];
  const addressesOf = (engine: string): string[] =>
    [...configured, ...candidates].filter(({ type }) => type === engine).map(({ baseUrl }) => baseUrl);
  return {
    router: {
      backends: [...configured, ...found],
      ...withBuiltIn(config),
      toolServers: Object.fromEntries(
        toolServers.map(([id, server]) => [id, { ...server, args: undefined, env: undefined }]),
      ),
      team: {
        planner: team?.planner ?? 'planner',
        coders: team?.coders?.length ? team.coders : ['builder'],
        reviewer: team?.reviewer ?? 'reviewer',
        testCommand: team?.testCommand,
        maxReworks: team?.maxReworks ?? 2,
        parallel: team?.parallel ?? 4,
        gitTrail: team?.gitTrail ?? false,
      },
      cloudTokensPerDay: config.mcp?.cloudTokensPerDay ?? 1_000_000,
      budget: {
        turns: budget?.turns ?? 600,
        tokens: budget?.tokens ?? 3_000_000,
        seconds: budget?.seconds ?? 4 * 3600,
      },
      research: { searchUrl: research?.searchUrl, privateHosts: research?.privateHosts ?? [] },
      embedding: embedding && { backend: embedding.backend, model: embedding.model || undefined },
      hasDefaultFolder: Boolean(workspaceCwd),
      routing: { debateLocal: routing?.debateLocal ?? true, classifier: routing?.classifier || undefined },
      debate: {
        seats: debate?.seats ?? [],
        closer: debate?.closer || undefined,
        maxRounds: debate?.maxRounds ?? 2,
        stallMs: milliseconds(variables, 'AGENT_ORCHESTRATOR_SPEAKER_TIMEOUT_MS') ?? debate?.stallMs ?? 30_000,
      },
      late: {
        // Late polls for 40 s.
        budgetMs: late?.budgetMs ?? 36_000,
        graceMs: milliseconds(variables, 'AGENT_ORCHESTRATOR_EARLY_FLUSH_GRACE_MS') ?? late?.graceMs ?? 2500,
      },
    },
    'engine-manager': {
      ollama: addressesOf('ollama'),
      llamacpp: addressesOf('llamacpp'),
      lateinfer: [
        ...addressesOf('lateinfer'),
        ...(candidates.length > 0 && !variables.AGENT_ORCHESTRATOR_DISCOVERY ? [defaultBaseUrls.lateinfer] : []),
      ],
      ownServers: ownServers(configured, candidates),
      served,
      idleMs: config.engines?.idleMs ?? defaultIdleMs,
      memoryLimitMiB: config.engines?.memoryLimitMiB,
      images: { vllm: variables.AGENT_ORCHESTRATOR_VLLM_IMAGE, ...config.engines?.images },
      variables: Object.fromEntries(
        Object.entries(variables).flatMap(([name, value]) => (value && forEngines.test(name) ? [[name, value]] : [])),
      ),
      hfToken: hub.hfToken,
      claudeCommands: Object.fromEntries(claudeCommands),
      toolServers: Object.fromEntries(toolServers.filter(([, { command }]) => command)),
      sandbox: { image: config.sandbox?.image || undefined, timeoutMs: config.sandbox?.timeoutMs ?? 600_000 },
    },
    'model-downloader': hub,
    'fs-writer': { workspaceCwd, allowlist },
  };
}

function milliseconds(variables: Environment, name: string): number | undefined {
  const text = variables[name]?.trim();
  if (!text) return undefined;
  if (/^\d+$/.test(text)) return Number(text);
  throw new OrchestratorError(
    'invalid_input',
    `${name} is not a whole number.`,
    'Give it in milliseconds, or unset it.',
  );
}

export function settingsFor(
  id: string,
  backend: BackendConfig,
  variables: Environment,
  defaultModel?: string,
): BackendSettings {
  const basics = {
    id,
    type: backend.type,
    nickname: backend.nickname,
    trusted: backend.trusted,
    fallback: backend.fallback,
    maxConcurrent: backend.maxConcurrent,
    tools: backend.tools,
    discovered: false,
    probeTimeoutMs: defaultProbeTimeoutMs,
  };
  const unchecked = {
    ...basics,
    baseUrl: '',
    shownUrl: '',
    local: false,
    secretNames: [],
    needsKey: false,
    probe: false,
  };
  if (backend.type === 'cursor') {
    const key = {
      apiKey: variables.CURSOR_API_KEY?.trim() || undefined,
      secretNames: ['CURSOR_API_KEY'],
      needsKey: true,
    };
    return {
      ...unchecked,
      ...key,
      model: defaultModel || backend.model || 'composer-2.5',
      cursorRuntime: backend.runtime ?? 'local',
      probe: true,
    };
  }
  if (backend.type === 'claude-cli')
    return {
      ...unchecked,
      model: backend.model || 'default',
      probe: true,
      probeTimeoutMs: longestProbeTimeoutMs,
      maxConcurrent: backend.maxConcurrent ?? claudeProcesses,
    };
  if (backend.type === 'http') {
    const { url, method = 'POST', headers = {}, timeoutMs = defaultWebhookTimeoutMs, local = false } = backend;
    const lowerCased = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
    // A webhook's path and query are often its secret.
    const { origin } = new URL(url);
    return {
      ...unchecked,
      baseUrl: origin,
      shownUrl: origin,
      model: id,
      local,
      webhook: { url, method, headers: lowerCased, timeoutMs },
    };
  }
  const baseUrl = withApiPath(backend.baseUrl ?? defaultBaseUrls[backend.type], backend.type);
  const isEngine = backend.type !== 'openai' && backend.type !== 'anthropic';
  const isOllamaCloud = backend.type === 'ollama' && /[:-]cloud$/i.test(backend.model);
  return {
    ...basics,
    ...keyFor({ ...backend, baseUrl }, variables),
    baseUrl,
    onDemand: backend.serve && backend.type !== 'anthropic' ? true : undefined,
    shownUrl: withoutSecrets(baseUrl, variables),
    model: backend.model,
    // An `openai` address on loopback may be a proxy to the cloud.
    local: backend.local ?? (isEngine && isLoopback(baseUrl) && !isOllamaCloud),
    listsModels: backend.probe !== false,
    // A message does not wait for a cloud's list of models.
    probe:
      backend.probe ?? (isEngine || (backend.type === 'openai' && (isLoopback(baseUrl) || backend.local === true))),
    probeTimeoutMs: Math.min(backend.probeTimeoutMs ?? defaultProbeTimeoutMs, longestProbeTimeoutMs),
    maxTokens: backend.maxTokens,
    contextTokens: backend.type === 'ollama' ? backend.contextTokens : undefined,
  };
}

function withApiPath(address: string, type: BackendConfig['type']): string {
  const { origin, pathname } = new URL(address);
  const path = pathname.replace(/\/+$/, '');
  return origin + (path || (type === 'anthropic' ? '' : '/v1'));
}
