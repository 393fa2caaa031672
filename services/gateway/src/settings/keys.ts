import { type Environment, isSecretName } from '@orchestrator/common';
import { type BackendSettings, type BackendType, isLoopback } from '@orchestrator/proto';

/** A provider's usual variables, which are tried for its own origin and no other. */
const variablesByOrigin: Record<string, string[]> = {
  'https://api.openai.com': ['OPENAI_API_KEY'],
  'https://api.anthropic.com': ['ANTHROPIC_API_KEY'],
  'https://generativelanguage.googleapis.com': ['GEMINI_API_KEY', 'GOOGLE_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY'],
  'https://api.x.ai': ['XAI_API_KEY', 'GROK_API_KEY'],
  'https://api.groq.com': ['GROQ_API_KEY'],
  'https://openrouter.ai': ['OPENROUTER_API_KEY'],
};

/** The variables that are read as one and the same secret. */
export function aliasesOf(name: string): string[] {
  const groups = [...Object.values(variablesByOrigin), ['HF_TOKEN', 'HUGGING_FACE_HUB_TOKEN']];
  return groups.find((group) => group.includes(name)) ?? [name];
}

export function isUsualKey(name: string, origin: string): boolean {
  return variablesByOrigin[origin]?.includes(name) ?? false;
}

/** What people give a server that wants some key, and checks none. */
export function isStandIn(key: string): boolean {
  return /^(|ollama|lm-?studio|empty|none|dummy|local|x+|(sk-)?no[t-].*(needed|required|key)|(\w+[-_])?(\.{3}|…))$/i.test(
    key,
  );
}

export interface KeySource {
  type: BackendType;
  baseUrl: string;
  apiKey?: string | undefined;
  apiKeyEnv?: string | undefined;
}

export function keyFor(
  backend: KeySource,
  variables: Environment,
): Pick<BackendSettings, 'apiKey' | 'secretNames' | 'needsKey'> {
  const { type, baseUrl, apiKeyEnv } = backend;
  const providers = variablesByOrigin[URL.parse(baseUrl)?.origin ?? ''];
  const usual = providers ?? (type === 'vllm' && isLoopback(baseUrl) ? ['VLLM_API_KEY'] : []);
  const secretNames = [...new Set([...(apiKeyEnv ? [apiKeyEnv] : []), ...usual])];
  return {
    apiKey: [backend.apiKey, ...secretNames.map((name) => variables[name]?.trim())].find(Boolean),
    secretNames,
    needsKey: providers !== undefined || (apiKeyEnv !== undefined && !isLoopback(baseUrl)),
  };
}

/** Some gateways take their key in the path. */
export function withoutSecrets(url: string, variables: Environment): string {
  const { origin, pathname } = new URL(url);
  const secrets = Object.entries(variables).flatMap(([name, value]) =>
    value && isSecretName(name) ? encodeURI(value.trim()) : [],
  );
  return secrets.some((secret) => secret.length > 8 && pathname.includes(secret)) ? `${origin}/…` : url;
}
