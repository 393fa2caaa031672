import type { Environment } from '@orchestrator/common';
import {
  type BackendConfig,
  type BackendSettings,
  type Config,
  defaultBaseUrls,
  isLoopback,
  type Shares,
} from '@orchestrator/proto';
import { discoveryCandidates } from './discovery.ts';
import { keyFor, withoutSecrets } from './keys.ts';

const defaultWebhookTimeoutMs = 120_000;
const defaultProbeTimeoutMs = 2000;
/** A message may wait for a probe, and must be stored before its call's deadline. */
const longestProbeTimeoutMs = 8000;

/** Splits the settings by who needs them. Keys go to the router alone. */
export function sharesOf(config: Config, variables: Environment): Shares {
  const configured = Object.entries(config.backends).map(([id, backend]) => settingsFor(id, backend, variables));
  const candidates = discoveryCandidates(variables.AGENT_ORCHESTRATOR_DISCOVERY);
  const addressesOf = (engine: string): string[] =>
    [...configured, ...candidates].filter(({ type }) => type === engine).map(({ baseUrl }) => baseUrl);
  return {
    router: {
      backends: configured.length > 0 ? configured : candidates,
      specialists: config.specialists,
      workflows: config.workflows,
    },
    'engine-manager': { ollama: addressesOf('ollama'), llamacpp: addressesOf('llamacpp') },
    'fs-writer': { workspaceCwd: config.workspace?.cwd || variables.WORKSPACE_CWD },
  };
}

function settingsFor(id: string, backend: BackendConfig, variables: Environment): BackendSettings {
  const basics = {
    id,
    type: backend.type,
    nickname: backend.nickname,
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
  if (backend.type === 'cursor') return { ...unchecked, model: backend.model ?? '' };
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
    shownUrl: withoutSecrets(baseUrl, variables),
    model: backend.model,
    // An `openai` address on loopback may be a proxy to the cloud.
    local: backend.local ?? (isEngine && isLoopback(baseUrl) && !isOllamaCloud),
    // A cloud is not contacted until it is asked something.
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
