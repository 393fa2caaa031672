// The fit estimate beside the buffers that a real llama-server reports, at a short and a long context.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { judgeFit, measuredMiB } from '@orchestrator/engine-manager/fit';
import { findTool } from '../real/support/find-tool.ts';
import { heldBackModels, tuningModels } from '../real/support/model-shapes.ts';
import { cpuOnly, reportedBuffers } from '../real/support/reported-buffers.ts';
import { readMetadata, type SparseModel, writeSparseModel } from '../real/support/sparse-model.ts';
import { scratchFolder } from '../support/stack.ts';

const room = cpuOnly(5700);
const folder = scratchFolder('bench');

async function errorsOf(model: SparseModel) {
  const path = join(folder, 'model.gguf');
  writeSparseModel(path, model);
  const metadata = await readMetadata(path);
  const { longestContext } = judgeFit(metadata, { engine: 'llamacpp' }, room);
  const rows = [];
  for (const contextTokens of [4096, Math.min(131_072, 2 ** Math.floor(Math.log2(longestContext)))]) {
    const fit = judgeFit(metadata, { engine: 'llamacpp', contextTokens }, room);
    const reported = await reportedBuffers(path, contextTokens);
    const measured = measuredMiB('llamacpp', reported.log)!;
    const error = fit.totalMiB - measured;
    if (Math.abs(error) > Math.max(50, 0.02 * measured)) process.exitCode = 1;
    rows.push({
      model: model.name,
      kind: model.kind,
      context: contextTokens,
      'KV, ours': fit.kvMiB,
      'KV, real': Math.round(reported.kvMiB),
      'total, ours': fit.totalMiB,
      'total, real': measured,
      error,
      '%': Number(((100 * error) / measured).toFixed(2)),
    });
  }
  return rows;
}

async function table(title: string, models: SparseModel[]) {
  const rows = [];
  for (const model of models) rows.push(...(await errorsOf(model)));
  console.log(title);
  console.table(rows);
}

try {
  if (findTool('llama-server')) {
    await table('MiB, for the shapes that the estimate was worked out on', tuningModels);
    await table('MiB, for shapes that were held back', heldBackModels);
  } else console.log('The fit benchmark needs llama-server. `npm run test:real` installs it.');
} finally {
  rmSync(folder, { recursive: true });
}
