import { readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { errorCode } from '@orchestrator/common/disk';
import {
  type BackendDetails,
  type ChangedBackend,
  type Client,
  foldName,
  limits,
  operations,
  OrchestratorError,
  revealed,
} from '@orchestrator/proto';
import { ownerClient } from '../call.ts';
import { columns } from '../output/columns.ts';
import { asTyped } from '../runs/input.ts';
import type { Setup } from '../setup.ts';

export interface AddOptions {
  keyStdin?: true;
  id?: string;
  model?: string;
  baseUrl?: string;
}

export interface SetOptions extends Omit<AddOptions, 'id'> {
  nickname?: string;
  local?: boolean;
  sendKey?: boolean;
}

export class BackendCommands {
  private readonly client: Client;

  constructor({ layout }: Setup) {
    this.client = ownerClient(layout);
  }

  async list(json: boolean): Promise<void> {
    const backends = await this.client.call(operations.list_backends, {});
    if (json) console.log(JSON.stringify(backends, null, 2));
    else print(backends);
  }

  async add(preset: string, { keyStdin, baseUrl, ...rest }: AddOptions): Promise<void> {
    const key = keyStdin && (await readKey());
    print([await this.client.call(operations.add_backend, { ...rest, preset, key, base_url: baseUrl })]);
  }

  async set(id: string, { keyStdin, baseUrl, sendKey, ...rest }: SetOptions): Promise<void> {
    const change = { ...rest, id, key: keyStdin && (await readKey()), base_url: baseUrl, send_key: sendKey };
    print([await this.client.call(operations.update_backend, change)]);
  }

  async models(id: string): Promise<void> {
    const backends = await this.client.call(operations.list_backends, {});
    const backend = backends.find((one) => foldName(one.id) === foldName(id));
    if (!backend) throw new OrchestratorError('not_found', `There is no backend "${id}".`, '`backends` lists them.');
    console.log(revealed(backend.modelChoices.join('\n')));
    if (backend.reason) console.error(revealed(backend.reason));
  }

  async test(backend: string): Promise<void> {
    const { ok, backends, inference } = await this.client.call(operations.health_check, { backend, mode: 'inference' });
    const answered =
      ok && inference && `${inference.backend} answered in ${String(inference.durationMs)} ms: ${inference.reply}`;
    console.log(revealed(answered || (inference?.error ?? backends[0]?.reason ?? '')));
    if (!ok) process.exitCode = 1;
  }

  async logo(id: string, file: string | undefined): Promise<void> {
    const image = file === undefined ? '' : await readImage(asTyped(file));
    const { hasLogo } = await this.client.call(operations.set_backend_logo, { id, image });
    console.log(hasLogo ? 'The logo is set.' : 'It has no logo now.');
  }

  async remove(name: string): Promise<void> {
    const { id } = await this.client.call(operations.remove_backend, { id: name });
    console.log(revealed(`${id} is out of the config.`));
  }

  async reload(): Promise<void> {
    print(await this.client.call(operations.reload_env, {}));
  }
}

/** Not an argument, which the shell's history and the process list would show. */
function readKey(): Promise<string> {
  if (process.stdin.isTTY) console.error('Paste the key, then press Enter and Ctrl-D.');
  return text(process.stdin);
}

/** One byte past the limit is enough for the gateway to refuse it. */
async function readImage(path: string): Promise<string> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new OrchestratorError(
      'not_found',
      `${path} cannot be read (${String(errorCode(error))}).`,
      'Correct its path.',
    );
  });
  if (bytes.length === 0) throw new OrchestratorError('invalid_input', `${path} is empty.`, 'Choose an image.');
  return bytes.subarray(0, limits.logoBytes + 1).toString('base64');
}

function print(backends: ChangedBackend[]): void {
  const lines = [...columns(backends.map(rowOf)), ...backends.flatMap(({ note }) => note ?? [])];
  console.log(revealed(lines.join('\n')) || 'There are no backends. `backends add <preset>` adds one.');
}

function rowOf({ id, ready, local, model = '', key, reason = '' }: BackendDetails): string[] {
  return [id, ready ? 'ready' : 'not ready', local ? 'local' : 'cloud', model, key?.masked ?? '', reason];
}
