import getPort from 'get-port';
import { Program } from '../../support/program.ts';
import { findTool } from './find-tool.ts';

export const cpuOnly = (ramMiB: number) => ({ gpus: [], ramMiB, ramFreeMiB: ramMiB });

/** Loads a model with the flags that the estimate assumes, and gives the sizes in llama-server's log, in MiB. */
export async function reportedBuffers(gguf: string, contextTokens: number) {
  const port = await getPort({ host: '127.0.0.1' });
  const flags = [
    `--host 127.0.0.1 --port ${port} --offline --ctx-size ${contextTokens} --parallel 1 --fit off --cache-ram 0`,
    '--log-verbosity 4 --device none --no-warmup',
  ].flatMap((line) => line.split(' '));
  const server = new Program(findTool('llama-server')!, [...flags, '--model', gguf]);
  try {
    // All is allocated by now. What follows computes on the weights, which is slow.
    await server.prints(/reserve took/);
  } finally {
    await server.end();
  }
  const log = server.output;
  const total = (purposes: string) =>
    [...log.matchAll(new RegExp(`(?:${purposes}) buffer size = +([\\d.]+) MiB`, 'g'))].reduce(
      (sum, [, mib]) => sum + Number(mib),
      0,
    );
  return { log, weightsMiB: total('model'), kvMiB: total('KV|RS'), buffersMiB: total('compute|output') };
}
