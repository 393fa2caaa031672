import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { limits } from '@orchestrator/proto';
import { readEnvFile, readSettingsFile } from './files.ts';

const folder = mkdtempSync(join(tmpdir(), 'files-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content: string | Buffer) {
  writeFileSync(join(folder, '.env'), content);
  return readEnvFile(join(folder, '.env'));
}

test.each([
  ['a BOM and CRLF', '\uFEFFMY_KEY=é1\r\n'],
  ["PowerShell's UTF-16", Buffer.from('\uFEFFMY_KEY=é1\r\n', 'utf16le')],
  ['spaces, quotes and export', '  export MY_KEY = "é1"  # mine\nEMPTY=\n'],
  ['lower case', 'my_key=é1'],
])('an env file with %s reads like a clean one', (_, content) => {
  expect(read(content)).toEqual({ MY_KEY: 'é1' });
});

test('line ends are read as LF, since the YAML parser takes a lone CR for text', () => {
  read('a\rb\r\nc');
  expect(readSettingsFile(join(folder, '.env'))).toBe('a\nb\nc');
});

test('a file over the limit is refused by name', () => {
  expect(() => read('#'.repeat(limits.configBytes + 1))).toThrow('.env is over the limit of 1 MiB');
});
