import { vllmSequences } from '../fit/engines/vllm.ts';
import type { Recipe, Setting } from './recipe.ts';

const images = {
  amd: 'vllm/vllm-openai-rocm:latest',
  intel: 'intel/llm-scaler-vllm:0.21.0-b3',
  other: 'vllm/vllm-openai:latest',
};

/** Without a parser, vLLM refuses tools, and the router asks for edits as text. */
const toolParsers: Record<string, string | undefined> = {
  qwen2: 'hermes',
  qwen3: 'hermes',
  qwen3_moe: 'hermes',
  mistral: 'mistral',
  granite: 'granite',
};

/** The script would take the arguments for its own. */
const withOneApi = 'args=("$@"); set --; . /opt/intel/oneapi/setvars.sh --force; exec vllm "${args[@]}"';
const onIntel = {
  VLLM_WORKER_MULTIPROC_METHOD: 'spawn',
  VLLM_OFFLOAD_WEIGHTS_BEFORE_QUANT: '1',
  CCL_ZE_IPC_EXCHANGE: 'sockets',
  CCL_ATL_TRANSPORT: 'ofi',
  SYCL_CACHE_PERSISTENT: '0',
};

export const vllm: Recipe = {
  healthPath: '/health',
  takesKey: true,
  needsOwnNetwork: true,
  image: (vendor) => (vendor === 'amd' || vendor === 'intel' ? images[vendor] : images.other),
  command(setting) {
    const { apiKey, cards, image } = setting;
    const intel = cards[0]?.vendor === 'intel';
    const env = {
      VLLM_API_KEY: apiKey,
      VLLM_NO_USAGE_STATS: '1',
      HF_HUB_OFFLINE: '1',
      // Its workers rename themselves, which would otherwise wipe the mark that finds them.
      SPT_NOENV: '1',
      ...(!image && { VLLM_HOST_IP: '127.0.0.1' }),
      ...(intel && onIntel),
    };
    const args = flagsOf(setting, intel);
    // From 0.21, the entry point of Intel's image is `vllm serve` with what it needs.
    if (/llm-scaler-vllm:0\.(2[1-9]|[3-9]\d)/.test(image ?? '')) return { args, env };
    return { args: ['serve', ...args], env, entrypoint: intel ? ['bash', '-c', withOneApi, 'vllm'] : ['vllm'] };
  },
};

function flagsOf({ serving, weights, metadata, fit, cards, bind, port }: Setting, intel: boolean): string[] {
  const modelType = metadata?.source === 'config' ? String(metadata.config.model_type) : '';
  const parser = Object.hasOwn(toolParsers, modelType) ? toolParsers[modelType] : undefined;
  return [
    weights?.dest ?? '',
    ...['--served-model-name', serving.model, '--host', bind, '--port', String(port)],
    ...['--max-model-len', String(fit?.contextTokens), '--max-num-seqs', String(vllmSequences)],
    ...['--gpu-memory-utilization', String(fit?.memoryShare), '--tensor-parallel-size', String(cards.length)],
    ...(serving.quantization ? ['--quantization', serving.quantization] : []),
    ...(serving.trustRemoteCode ? ['--trust-remote-code'] : []),
    ...(parser ? ['--enable-auto-tool-choice', '--tool-call-parser', parser] : []),
    ...(intel ? ['--dtype', 'float16', '--enforce-eager'] : []),
  ];
}
