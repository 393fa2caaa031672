import type { EngineKind } from '@orchestrator/proto';
import type { Recipe } from './recipe.ts';
import { vllm } from './vllm.ts';

const everyLayer = 999;

const llamacpp: Recipe = {
  healthPath: '/health',
  takesKey: true,
  image: (vendor) =>
    `ghcr.io/ggml-org/llama.cpp:server${{ nvidia: '-cuda', amd: '-rocm', intel: '-intel', apple: '', none: '' }[vendor ?? 'none']}`,
  command: ({ serving, weights, fit, cards, bind, port, apiKey }) => ({
    args: [
      ...[
        '--model',
        weights?.dest ?? '',
        '--alias',
        serving.model.replaceAll(',', ' '),
        '--host',
        bind,
        '--port',
        String(port),
      ],
      // As the fit assumes: one sequence, no prompt cache in RAM, and no second guess at the sizes.
      ...[
        '--ctx-size',
        String(fit?.contextTokens),
        '--parallel',
        '1',
        '--cache-ram',
        '0',
        '--ctx-checkpoints',
        '2',
        '--fit',
        'off',
      ],
      ...['--gpu-layers', String(cards.length > 0 ? (fit?.gpuLayers ?? everyLayer) : 0)],
      ...['--offline', '--no-webui', '--no-slots', '--log-colors', 'off'],
      // The level at which it reports its buffers.
      ...['--log-verbosity', '4'],
    ],
    // Not as an argument, which every user of the computer can read.
    env: { LLAMA_API_KEY: apiKey },
  }),
};

const ollama: Recipe = {
  healthPath: '/api/version',
  takesKey: false,
  image: (vendor) => `ollama/ollama:${vendor === 'amd' ? 'rocm' : 'latest'}`,
  command: ({ bind, port, image }) => ({
    args: ['serve'],
    env: { OLLAMA_HOST: `${bind}:${String(port)}`, OLLAMA_NO_CLOUD: '1', ...(image && { HOME: '/root' }) },
    keeps: '/root/.ollama',
  }),
};

const lateinfer: Recipe = {
  healthPath: '/health',
  takesKey: false,
  usualPort: 8010,
  command: ({ serving, cards, bind, port }) => ({
    args: ['--bind', `${bind}:${String(port)}`, '--model', serving.model, ...(cards.length === 0 ? ['--cpu'] : [])],
    env: lateInferVariables(cards[0]),
  }),
};

export function lateInferVariables(
  card: { vendor: string; pciAddress?: string | undefined } | undefined,
): Record<string, string> {
  if (!card || card.vendor === 'apple') return {};
  return {
    LATE_INFER_ACCEL: card.vendor,
    ...(card.pciAddress && { LATE_INFER_PCI: card.pciAddress }),
    ...(card.vendor === 'intel' && { LATE_INFER_SKIP_MLC: '1', LATE_INFER_SKIP_MLC_PREFLIGHT: '1' }),
  };
}

export const recipes: Record<Exclude<EngineKind, 'lmstudio'>, Recipe> = { llamacpp, ollama, vllm, lateinfer };
