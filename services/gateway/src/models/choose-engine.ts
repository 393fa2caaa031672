import {
  type EngineKind,
  engineTitles,
  type Model,
  OrchestratorError,
  type Support,
  type WeightsFormat,
} from '@orchestrator/proto';

const formatsOf: Record<EngineKind, WeightsFormat[]> = {
  llamacpp: ['gguf'],
  ollama: ['gguf', 'safetensors'],
  vllm: ['safetensors'],
  lateinfer: ['safetensors'],
  lmstudio: ['gguf'],
};

export function formatFor(engine: EngineKind): WeightsFormat {
  return formatsOf[engine][0] ?? 'gguf';
}

export function supportOf(support: Support[], engine: EngineKind): Support {
  return support.find((candidate) => candidate.engine === engine) as Support;
}

/** The first that is there already, or else llama-server, which runs anywhere. */
export function preferredEngine(support: Support[], among: EngineKind[] = ['vllm', 'llamacpp', 'ollama']): EngineKind {
  return among.find((engine) => supportOf(support, engine).usable && !supportOf(support, engine).fetches) ?? 'llamacpp';
}

export function engineFor(support: Support[], model: Model): EngineKind {
  if (model.format === 'gguf') return preferredEngine(support, ['llamacpp', 'ollama']);
  return supportOf(support, 'vllm').usable || model.quantization ? 'vllm' : 'ollama';
}

export function canRun(engine: EngineKind, { format, quantization }: Model): boolean {
  return formatsOf[engine].includes(format) && (engine === 'vllm' || format === 'gguf' || !quantization);
}

export function requireUsable(support: Support[], engine: EngineKind): Support {
  const found = supportOf(support, engine);
  if (found.usable) return found;
  throw new OrchestratorError('conflict', `${engineTitles[engine]} cannot run here.`, found.note);
}
