import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { stringify } from 'yaml';
import { Program } from '../support/program.ts';
import { repository } from '../support/stack.ts';

/** LiteLLM's proxy in front of `upstream`, with its defaults. It is installed into the cache on first use. */
export async function startLiteLlm(liteLlmVersion: string, upstream: string, folder: string) {
  const venv = join(repository, '.cache', `litellm-${liteLlmVersion}`);
  const litellm = join(venv, 'bin', 'litellm');
  if (!existsSync(litellm)) {
    console.error('Installing LiteLLM...');
    execFileSync('python3', ['-m', 'venv', venv]);
    execFileSync(join(venv, 'bin', 'pip'), ['install', '--quiet', `litellm[proxy]==${liteLlmVersion}`], {
      stdio: 'inherit',
    });
  }
  const config = join(folder, 'litellm.yaml');
  const litellm_params = { model: 'openai/scripted', api_base: upstream, api_key: 'none' };
  writeFileSync(config, stringify({ model_list: [{ model_name: 'scripted', litellm_params }] }));
  const port = await getPort({ host: '127.0.0.1' });
  const program = new Program(
    litellm,
    ['--config', config, '--host', '127.0.0.1', '--port', String(port), '--telemetry', 'False'],
    {
      cwd: folder,
      env: { PATH: process.env.PATH, LITELLM_LOCAL_MODEL_COST_MAP: 'True' },
    },
  );
  await program.prints(/Uvicorn running/);
  return { name: `LiteLLM ${liteLlmVersion}`, baseUrl: `http://127.0.0.1:${port}/v1`, program };
}
