import { type BackendSettings, type BackendType, OrchestratorError } from '@orchestrator/proto';

const usualServers: { id: string; type: BackendType; port: number }[] = [
  { id: 'ollama', type: 'ollama', port: 11434 },
  { id: 'llamacpp', type: 'llamacpp', port: 8080 },
  { id: 'lmstudio', type: 'openai', port: 1234 },
  { id: 'vllm', type: 'vllm', port: 8000 },
];

/**
 * The places where a model server may be, from AGENT_ORCHESTRATOR_DISCOVERY: `on`, `off`, or a list such as
 * `ollama=11500,vllm=8001`. None is given a key, since any program could be listening there.
 */
export function discoveryCandidates(setting: string | undefined): BackendSettings[] {
  return servers(setting?.trim().toLowerCase() ?? 'on').map(({ id, type, port }) => ({
    id,
    type,
    baseUrl: `http://127.0.0.1:${String(port)}/v1`,
    model: '',
    shownUrl: `http://127.0.0.1:${String(port)}/v1`,
    // An OpenAI-style server may be a proxy to the cloud. The router also checks that the others are what they seem.
    local: type !== 'openai',
    discovered: true,
    secretNames: [],
    needsKey: false,
    probe: true,
    probeTimeoutMs: 2000,
  }));
}

function servers(setting: string): typeof usualServers {
  if (setting === 'on') return usualServers;
  if (setting === 'off') return [];
  return setting.split(',').map((entry) => {
    const [, id, port] = /^\s*(\w+)\s*=\s*(\d+)\s*$/.exec(entry) ?? [];
    const server = usualServers.find((usual) => usual.id === id);
    if (server && Number(port) <= 65535) return { ...server, port: Number(port) };
    throw new OrchestratorError(
      'invalid_input',
      `AGENT_ORCHESTRATOR_DISCOVERY cannot use "${entry}".`,
      `Give on, off, or ports such as ollama=11500,vllm=8001 for ${usualServers.map((usual) => usual.id).join(', ')}.`,
    );
  });
}
