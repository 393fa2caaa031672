import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { eventually } from '../../support/eventually.ts';
import { Program } from '../../support/program.ts';
import { findTool } from './find-tool.ts';

export interface Engine {
  port: number;
  program: Program;
}

async function answers(port: number, path: string, program: Program): Promise<Engine> {
  await eventually(async () => {
    const response = await fetch(`http://127.0.0.1:${port}${path}`).catch(() => undefined);
    if (!response?.ok) throw new Error(`The engine is not ready:\n${program.output}`);
  });
  return { port, program };
}

/** With one slot, so that a request left running blocks the next. */
export async function startLlamaServer(gguf: string, env: Record<string, string> = {}) {
  const port = await getPort({ host: '127.0.0.1' });
  const flags = `--host 127.0.0.1 --port ${port} --offline --threads 1 --ctx-size 4096 --parallel 1 --alias reciter`;
  return answers(
    port,
    '/health',
    new Program(findTool('llama-server')!, [...flags.split(' '), '--model', gguf], { env }),
  );
}

export async function startOllama(folder: string, models: Record<string, string>) {
  const port = await getPort({ host: '127.0.0.1' });
  const env = { HOME: folder, OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_NO_CLOUD: '1' };
  const engine = await answers(port, '/api/version', new Program(findTool('ollama')!, ['serve'], { env }));
  const template =
    '{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n';
  for (const [name, gguf] of Object.entries(models)) {
    const modelfile = join(folder, 'Modelfile');
    writeFileSync(modelfile, `FROM ${gguf}\nTEMPLATE """${template}"""\nPARAMETER num_thread 1\n`);
    const create = new Program(findTool('ollama')!, ['create', name, '-f', modelfile], { env });
    if ((await create.exited) !== 0) throw new Error(create.output);
  }
  return engine;
}
