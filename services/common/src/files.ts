import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { limits, MiB, OrchestratorError } from '@orchestrator/proto';
import { parse } from 'dotenv';
import writeFileAtomic from 'write-file-atomic';
import type { Layout } from './layout.ts';

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function isDiskFull(error: unknown): boolean {
  return ['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '');
}

/** A write that will work later, and that a run therefore waits for. */
export function cannotStore(
  error: string,
  nextStep = 'Make room on it, then try again. What was stored before is safe.',
): OrchestratorError {
  return new OrchestratorError('unavailable', error, nextStep).with({ cause: 'cannot_store' });
}

/** Reads a small file that a person may have edited, in whichever encoding its BOM names and with any line ends. */
export function readSettingsFile(path: string): string | undefined {
  let bytes: Buffer | undefined;
  try {
    if (statSync(path).size <= limits.configBytes) bytes = readFileSync(path);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw new OrchestratorError(
      'invalid_input',
      `${basename(path)} cannot be read (${String(errorCode(error))}).`,
      'Check that it is a file and that your user may read it.',
    );
  }
  if (bytes) return legacyHookDecode(bytes).replaceAll(/\r\n?/g, '\n');
  throw new OrchestratorError(
    'too_large',
    `${basename(path)} is over the limit of ${String(limits.configBytes / MiB)} MiB.`,
    'Check that it is the right file.',
  );
}

/** Names are read as capitals, the only form in which the config can refer to them. */
export function readEnvFile(path: string, { withEmpty = false } = {}): Record<string, string> {
  const entries = Object.entries(parse(readSettingsFile(path) ?? ''));
  return Object.fromEntries(
    entries.filter(([, value]) => withEmpty || value).map(([name, value]) => [name.toUpperCase(), value]),
  );
}

export function writePrivateFile(path: string, content: string): void {
  writeFileAtomic.sync(path, content, { mode: 0o600 });
}

/** Keeps the file's mode and its kind of line ending. */
export function writeSettingsFile(path: string, text: string): void {
  if (text.includes('\uFFFD') && readSettingsFile(path)?.includes('\uFFFD'))
    throw new OrchestratorError(
      'conflict',
      `${basename(path)} is not in UTF-8, so saving would damage its accented letters.`,
      'Save it as UTF-8 in an editor first.',
    );
  try {
    const usesCrlf = existsSync(path) && readFileSync(path).includes('\r');
    writeFileAtomic.sync(path, usesCrlf ? text.replaceAll('\n', '\r\n') : text);
  } catch (error) {
    if (isDiskFull(error)) throw cannotStore(`The disk that holds ${basename(path)} is full.`);
    throw new OrchestratorError(
      'conflict',
      `${basename(path)} cannot be written (${String(errorCode(error))}).`,
      'Check that your user may write in its folder.',
    );
  }
}

/** Late ignores a shorter token, and a shorter one could be guessed. */
const shortestToken = 16;

export function readOwnerToken({ tokenFile }: Layout): string {
  const token = readSettingsFile(tokenFile)?.trim() ?? '';
  if (token.length >= shortestToken) return token;
  throw new OrchestratorError(
    'invalid_input',
    `${tokenFile} does not hold a token of ${String(shortestToken)} characters or more.`,
    'Delete it and start the orchestrator, which makes a new one.',
  );
}
