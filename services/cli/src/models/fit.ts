import { existsSync } from 'node:fs';
import { judgeFit } from '@orchestrator/engine-manager/fit';
import { readHardware } from '@orchestrator/engine-manager/hardware';
import { hubSettings } from '@orchestrator/gateway/hub-settings';
import { readMetadata } from '@orchestrator/model-downloader/metadata';
import { readEnvFile } from '@orchestrator/common/disk';
import { type EngineKind, engineTitles, operations, parseInput, sizeInWords } from '@orchestrator/proto';
import type { Setup } from '../setup.ts';

export interface FitOptions {
  context?: string;
  engine?: EngineKind;
  json?: boolean;
}

/** Needs no running stack. */
export async function fit({ layout, variables }: Setup, target: string, options: FitOptions): Promise<void> {
  const { context_tokens: contextTokens } = parseInput(
    { ...operations.fit_model, name: 'fit' },
    { model_id: target, context_tokens: options.context },
  );
  const [metadata, hardware] = await Promise.all([
    readMetadata(target, hubSettings({ ...variables, ...readEnvFile(layout.secretsFile) })),
    readHardware({ inContainer: false }),
  ]);
  const takesVllm = metadata.source === 'config' && hardware.gpus.some(({ vendor }) => vendor !== 'apple');
  const engine = options.engine ?? (takesVllm ? 'vllm' : 'llamacpp');
  // For these engines, an id of the catalog stands for its usual GGUF.
  const fromCatalog = metadata.source === 'config' && !target.includes('/') && !existsSync(target);
  const quantization = fromCatalog && (engine === 'llamacpp' || engine === 'ollama') ? 'Q4_K_M' : undefined;
  const judged = judgeFit(metadata, { engine, contextTokens, quantization }, hardware);
  if (options.json) {
    console.log(JSON.stringify(judged, null, 2));
    return;
  }
  const sizes = {
    Weights: judged.weightsMiB,
    'KV cache': judged.kvMiB,
    Buffers: judged.buffersMiB,
    Total: judged.totalMiB,
  };
  console.log(`On ${engineTitles[judged.engine]}, with a context of ${String(judged.contextTokens)} tokens:\n`);
  for (const [name, mib] of Object.entries(sizes)) console.log(`  ${name.padEnd(9)}${sizeInWords(mib).padStart(10)}`);
  console.log(
    `\n${judged.reason}\nThe longest context that fits is ${String(judged.longestContext)}, of the ${String(judged.trainedContext)} that it was trained on.`,
  );
}
