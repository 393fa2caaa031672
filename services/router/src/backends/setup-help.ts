import { type BackendStatus } from '@orchestrator/proto';

const howToGetOne = `Open **Local models** to download and start one that fits this computer. Or start one of these yourself:

- **Ollama**: install it from [ollama.com](https://ollama.com/download), then run \`ollama pull llama3.2\`
- **llama.cpp**: \`llama-server -m model.gguf\`
- **LM Studio**: load a model and start its server
- **vLLM**: \`vllm serve Qwen/Qwen2.5-7B-Instruct --host 127.0.0.1\``;

const howToConfigure = 'add a backend under **Settings → Backends**, or in `agents.config.yaml`.';

/** Markdown for someone who has no backend ready. */
export function setupHelp(backends: BackendStatus[]): string {
  if (backends.length === 0)
    return `No backend is configured, and discovery is off. Open **Local models** to get one. Or, ${howToConfigure}`;
  if (!backends.every(({ discovered }) => discovered)) {
    const reasons = backends.map(({ reason }) => `-  ${reason ?? ''}`);
    return `None of these backends in \`agents.config.yaml\` is ready:\n\n${reasons.join('\n')}`;
  }
  const found = backends.filter(({ running }) => running).map(({ reason }) => reason);
  const opening = found.length > 0 ? found.join('\n\n') : `No model server is running. ${howToGetOne}`;
  return `${opening}\n\nIt is picked up within seconds. For a cloud model or another port, ${howToConfigure}`;
}
