import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { stringify } from 'yaml';
import { writeFiles } from '../support/files.ts';
import { Program } from '../support/program.ts';
import { repository } from '../support/stack.ts';
import type { Endpoint } from './completions.ts';

export const peerVersions = { litellm: '1.82.6', portkey: '1.15.2' };

export interface Gateway extends Endpoint {
  program: Program;
}

/** Into the cache, on first use. */
export function installLiteLlm(version: string) {
  const venv = join(repository, '.cache', `litellm-${version}`);
  const program = join(venv, 'bin', 'litellm');
  if (!existsSync(program)) {
    console.error('Installing LiteLLM...');
    execFileSync('python3', ['-m', 'venv', venv]);
    execFileSync(join(venv, 'bin', 'pip'), ['install', '--quiet', `litellm[proxy]==${version}`], { stdio: 'inherit' });
  }
  return program;
}

export function installPortkey(version: string) {
  const cwd = join(repository, '.cache', `portkey-${version}`);
  const script = join(cwd, 'node_modules', '@portkey-ai', 'gateway', 'build', 'start-server.js');
  if (!existsSync(script)) {
    console.error('Installing Portkey...');
    // With a later @hono/node-server, it answers every streamed call with 500.
    const manifest = { dependencies: { '@portkey-ai/gateway': version }, overrides: { '@hono/node-server': '1.13.8' } };
    writeFiles(cwd, { 'package.json': JSON.stringify(manifest) });
    execFileSync('npm', ['install', '--silent', '--ignore-scripts', '--prefix', cwd], { cwd, stdio: 'inherit' });
  }
  return script;
}

/** Its proxy in front of `upstream`, with its defaults. */
export async function launchLiteLlm(version: string, upstream: string, folder: string): Promise<Gateway> {
  const config = join(folder, 'litellm.yaml');
  const litellm_params = { model: 'openai/scripted', api_base: upstream, api_key: 'none' };
  writeFileSync(config, stringify({ model_list: [{ model_name: 'scripted', litellm_params }] }));
  const port = await getPort({ host: '127.0.0.1' });
  const program = new Program(
    installLiteLlm(version),
    ['--config', config, '--host', '127.0.0.1', '--port', String(port), '--telemetry', 'False'],
    { cwd: folder, env: { PATH: process.env.PATH, LITELLM_LOCAL_MODEL_COST_MAP: 'True' } },
  );
  return { name: `LiteLLM ${version}`, baseUrl: `http://127.0.0.1:${port}/v1`, model: 'scripted', program };
}

/** It listens on every interface, so it belongs in a network namespace. */
export async function launchPortkey(version: string, upstream: string): Promise<Gateway> {
  const port = await getPort({ host: '127.0.0.1' });
  return {
    name: `Portkey ${version}`,
    baseUrl: `http://127.0.0.1:${port}/v1`,
    model: 'scripted',
    headers: { authorization: 'Bearer none', 'x-portkey-provider': 'openai', 'x-portkey-custom-host': upstream },
    program: new Program(process.execPath, [installPortkey(version), '--headless', `--port=${port}`], { env: {} }),
  };
}
