import * as z from 'zod';

export const backendTypeSchema = z.enum([
  'openai',
  'vllm',
  'llamacpp',
  'ollama',
  'lateinfer',
  'anthropic',
  'claude-cli',
  'cursor',
  'http',
]);
export type BackendType = z.infer<typeof backendTypeSchema>;

export const defaultBaseUrls = {
  openai: 'https://api.openai.com/v1',
  anthropic: 'https://api.anthropic.com',
  vllm: 'http://127.0.0.1:8000/v1',
  lateinfer: 'http://127.0.0.1:8010/v1',
  llamacpp: 'http://127.0.0.1:8080/v1',
  ollama: 'http://127.0.0.1:11434/v1',
} as const;

export function isLoopback(url: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(URL.parse(url)?.hostname ?? '');
}

export const backendStatusSchema = z.object({
  id: z.string(),
  type: backendTypeSchema,
  ready: z.boolean(),
  running: z.boolean().optional().describe('Whether its server answered, if it was asked.'),
  reason: z.string().optional().describe('Why it is not ready, and what to do.'),
  local: z.boolean(),
  trusted: z.boolean().describe('It may be sent device output: it is local, or the owner has allowed it.'),
  discovered: z.boolean(),
  onDemand: z.boolean().optional().describe('The orchestrator runs it, and starts it when a message comes.'),
  capabilities: z.array(z.string()),
  writesLocalFiles: z.boolean(),
  secretNames: z.array(z.string()),
  needsKey: z.boolean(),
  baseUrl: z.string().optional(),
  model: z.string().optional(),
  modelChoices: z.array(z.string()),
  nickname: z.string().optional(),
  hasLogo: z.boolean(),
  logoUrl: z.string().optional(),
});
export type BackendStatus = z.infer<typeof backendStatusSchema>;

export const catalogSchema = z.object({
  backends: z.array(backendStatusSchema),
  specialists: z.array(
    z.object({
      id: z.string(),
      description: z.string(),
      backend: z.string(),
      fallback: z.string().optional(),
      mode: z.string().optional(),
      builtIn: z.boolean(),
      tools: z.array(z.string()),
      taskKinds: z.array(z.string()),
      capabilities: z.array(z.string()),
      backendReady: z.boolean(),
      fallbackReady: z.boolean(),
      writesLocalFiles: z.boolean(),
    }),
  ),
  workflows: z.array(
    z.object({
      id: z.string(),
      description: z.string(),
      mode: z.string(),
      steps: z.array(z.string()),
      problem: z.string().optional().describe('Why it cannot run.'),
    }),
  ),
  setupHelp: z.string().optional().describe('Markdown on how to get a model, when no backend is ready.'),
});
export type Catalog = z.infer<typeof catalogSchema>;
