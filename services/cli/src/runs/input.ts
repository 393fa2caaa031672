import { readFile, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { readSettingsFile } from '@orchestrator/common/disk';
import { limits, MiB, OrchestratorError, type Upload } from '@orchestrator/proto';

/** `npm run cli` moves to the checkout, and leaves word of where it was typed. */
export function asTyped(path: string): string {
  const { npm_lifecycle_event: script, INIT_CWD: typedIn = '' } = process.env;
  return resolve(script === 'cli' ? typedIn : '', path);
}

/** The words of the command line, or else what is piped in. */
export async function readMessage(words: string[], noun: string): Promise<string> {
  const text = words.length > 0 || process.stdin.isTTY ? words.join(' ') : await standardInput();
  return filled(text, `There is no ${noun}.`, 'Give it as an argument, or on standard input.');
}

export async function readPlan(file: string): Promise<string> {
  const text = file === '-' ? await standardInput() : readSettingsFile(asTyped(file));
  if (text === undefined)
    throw new OrchestratorError('not_found', `There is no file ${asTyped(file)}.`, 'Correct the path of `--plan`.');
  return filled(text, 'The plan is empty.', 'Write in it what is to be built.');
}

export async function readUpload(file: string): Promise<Upload> {
  const path = asTyped(file);
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile())
    throw new OrchestratorError('not_found', `There is no file ${path}.`, 'Correct the path of `--attach`.');
  if (found.size > limits.messageBytes)
    throw new OrchestratorError(
      'too_large',
      `${path} is over the limit of ${String(limits.messageBytes / MiB)} MiB.`,
      'Attach the part that matters.',
    );
  return { name: basename(path), data: await readFile(path, 'base64') };
}

async function standardInput(): Promise<string> {
  return legacyHookDecode(await buffer(process.stdin));
}

function filled(text: string, error: string, nextStep: string): string {
  if (text.trim()) return text.trimEnd();
  throw new OrchestratorError('invalid_input', error, nextStep);
}
