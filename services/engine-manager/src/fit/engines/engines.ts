import type { EngineKind } from '@orchestrator/proto';
import type { Engine } from './engine.ts';
import { lateInfer } from './late-infer.ts';
import { llamaCpp } from './llama-cpp.ts';
import { vllm } from './vllm.ts';

/** Ollama and LM Studio run a GGUF on llama.cpp. */
export const engines: Record<EngineKind, Engine> = {
  llamacpp: llamaCpp,
  ollama: { ...llamaCpp, name: 'Ollama' },
  lmstudio: { ...llamaCpp, name: 'LM Studio', placePartly: undefined },
  vllm,
  lateinfer: lateInfer,
};
