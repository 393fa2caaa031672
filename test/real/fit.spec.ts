import { spawnSync } from 'node:child_process';
import { realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { judgeFit, measuredMiB } from '@orchestrator/engine-manager/fit';
import { scratchFolder } from '../support/stack.ts';
import { describeWith } from './support/describe-with.ts';
import { findTool } from './support/find-tool.ts';
import { heldBackModels, tuningModels } from './support/model-shapes.ts';
import { cpuOnly, reportedBuffers } from './support/reported-buffers.ts';
import { readMetadata, shortened, type SparseModel, writeSparseModel } from './support/sparse-model.ts';

const room = cpuOnly(6000);
const named = (...names: string[]) =>
  names.map((name) => [...tuningModels, ...heldBackModels].find((model) => model.name.startsWith(name))!);

describeWith(['llama-server'], 'fit beside real llama.cpp', () => {
  let folder: string;
  beforeAll(() => {
    folder = scratchFolder('fit');
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  async function written(model: SparseModel, options?: { full: boolean }) {
    const path = join(folder, 'model.gguf');
    writeSparseModel(path, model, options);
    return { path, metadata: await readMetadata(path) };
  }

  // Six blocks hold every kind of layer that these have. The benchmark loads them all at full depth.
  test.each(named('Llama', 'Qwen3 ', 'Gemma 3', 'Granite 3', 'DeepSeek', 'Qwen3.5', 'LFM2', 'Granite 4'))(
    '$kind: the cache is exact and the total within 50 MiB',
    async (model) => {
      const { path, metadata } = await written(shortened(model, 6));
      for (const contextTokens of [3000, 32_768]) {
        const fit = judgeFit(metadata, { engine: 'llamacpp', contextTokens }, room);
        const reported = await reportedBuffers(path, contextTokens);
        expect(Math.abs(fit.kvMiB - reported.kvMiB)).toBeLessThan(1);
        expect(Math.abs(fit.buffersMiB - reported.buffersMiB)).toBeLessThan(50);
        expect(Math.abs(fit.totalMiB - measuredMiB('llamacpp', reported.log)!)).toBeLessThan(50);
      }
    },
  );

  test.each(named('Mistral', 'Granite 3'))(
    '$name: another quantisation is sized as llama-quantize would',
    async (model) => {
      const { path, metadata } = await written(model, { full: true });
      const quantizer = join(dirname(realpathSync(findTool('llama-server')!)), 'llama-quantize');
      for (const quantization of ['Q8_0', 'Q5_K_M', 'Q4_K_M', 'IQ4_XS', 'Q3_K_M', 'IQ3_XS', 'Q2_K']) {
        const { stderr } = spawnSync(quantizer, ['--dry-run', path, quantization], { encoding: 'utf8' });
        const realMiB = Number(/quant size += +([\d.]+) MiB/.exec(stderr)?.[1]);
        const { weightsMiB } = judgeFit(metadata, { engine: 'llamacpp', quantization }, room);
        expect(Math.abs(weightsMiB / realMiB - 1)).toBeLessThan(0.02);
      }
    },
  );
});
