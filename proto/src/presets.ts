import { type BackendType, defaultBaseUrls } from './backends.ts';

export interface Preset {
  label: string;
  group: 'cloud' | 'local' | 'other';
  type: BackendType;
  baseUrl?: string;
  local?: true;
  /** Where the provider hands out keys. */
  keyPage?: string;
  /** How its keys begin, where no other provider's do. */
  keyStart?: RegExp;
  /** Families that suit everyday chat, best first. Providers retire exact names too often to list those. */
  prefers?: RegExp[];
}

const presets = {
  openai: {
    label: 'OpenAI',
    group: 'cloud',
    type: 'openai',
    baseUrl: defaultBaseUrls.openai,
    keyPage: 'https://platform.openai.com/api-keys',
    keyStart: /^sk-(proj|svcacct)-/,
    prefers: [/^gpt-[\d.]+$/, /^gpt-[\d.]+o?(-mini)?$/],
  },
  anthropic: {
    label: 'Anthropic',
    group: 'cloud',
    type: 'anthropic',
    baseUrl: defaultBaseUrls.anthropic,
    keyPage: 'https://console.anthropic.com/settings/keys',
    keyStart: /^sk-ant-/,
    prefers: [/^claude-sonnet/, /sonnet/],
  },
  gemini: {
    label: 'Gemini',
    group: 'cloud',
    type: 'openai',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    keyPage: 'https://aistudio.google.com/apikey',
    keyStart: /^AIza/,
    prefers: [/^gemini-flash-latest$/, /^gemini-[\d.]+-flash$/, /^gemini/],
  },
  grok: {
    label: 'Grok',
    group: 'cloud',
    type: 'openai',
    baseUrl: 'https://api.x.ai/v1',
    keyPage: 'https://console.x.ai',
    keyStart: /^xai-/,
    prefers: [/^grok-[\d.]+(-\d{4})?$/, /^grok-\d/],
  },
  groq: {
    label: 'Groq',
    group: 'cloud',
    type: 'openai',
    baseUrl: 'https://api.groq.com/openai/v1',
    keyPage: 'https://console.groq.com/keys',
    keyStart: /^gsk_/,
    prefers: [/versatile$/, /gpt-oss-\d+b$/],
  },
  openrouter: {
    label: 'OpenRouter',
    group: 'cloud',
    type: 'openai',
    baseUrl: 'https://openrouter.ai/api/v1',
    keyPage: 'https://openrouter.ai/keys',
    keyStart: /^sk-or-/,
    prefers: [/^openrouter\/auto$/, /^openai\/gpt-[\d.]+$/],
  },
  ollama: { label: 'Ollama', group: 'local', type: 'ollama', baseUrl: defaultBaseUrls.ollama },
  llamacpp: { label: 'llama.cpp', group: 'local', type: 'llamacpp', baseUrl: defaultBaseUrls.llamacpp },
  lmstudio: { label: 'LM Studio', group: 'local', type: 'openai', baseUrl: 'http://127.0.0.1:1234/v1', local: true },
  vllm: { label: 'vLLM', group: 'local', type: 'vllm', baseUrl: defaultBaseUrls.vllm },
  lateinfer: { label: 'late-infer', group: 'local', type: 'lateinfer', baseUrl: defaultBaseUrls.lateinfer },
  'claude-code': { label: 'Claude Code', group: 'other', type: 'claude-cli' },
  cursor: { label: 'Cursor', group: 'other', type: 'cursor', keyPage: 'https://cursor.com/dashboard/integrations' },
  custom: { label: 'Any OpenAI-compatible server', group: 'other', type: 'openai' },
} satisfies Record<string, Preset>;

export type PresetName = keyof typeof presets;
export const backendPresets: Record<PresetName, Preset> = presets;
export const presetNames = Object.keys(presets) as PresetName[];

/** Whether it is a model server, with an address and perhaps a key of its own. */
export function hasAddress(type: BackendType): type is keyof typeof defaultBaseUrls {
  return type in defaultBaseUrls;
}

export function providerOfKey(key: string): PresetName | undefined {
  return presetNames.find((name) => backendPresets[name].keyStart?.test(key.trim()));
}
