import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { zstdCompressSync } from 'node:zlib';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { TextReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';
import { Header, type HeaderData } from 'tar';
import { unpack } from './unpack.ts';

let root: string;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'orchestrator-unpack-'));
  mkdirSync(join(root, 'out'));
});
afterEach(() => rmSync(root, { recursive: true }));

function unpackBytes(name: string, bytes: Uint8Array) {
  writeFileSync(join(root, 'archive'), bytes);
  return unpack(join(root, 'archive'), name, join(root, 'out'), new AbortController().signal);
}

function tar(...entries: HeaderData[]) {
  const blocks = entries.map((entry) => {
    const block = Buffer.alloc(512);
    new Header({ type: 'File', size: 0, mode: 0o644, ...entry }).encode(block);
    return block;
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

async function zip(name: string, renamed = name) {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, level: 0 });
  await writer.add(name, new TextReader('content'));
  return Buffer.from(
    Buffer.from(await writer.close())
      .toString('latin1')
      .replaceAll(name, renamed),
    'latin1',
  );
}

test("unpacks a zip, and a zstd tar with its libraries' links", async () => {
  await unpackBytes('a.zip', await zip('bin/a.exe'));
  const link = { path: 'lib/a.so', type: 'SymbolicLink', linkpath: 'a.so.1' } as const;
  await unpackBytes('a.tar.zst', zstdCompressSync(tar(link, { path: 'lib/a.so.1' })));
  expect(['bin/a.exe', 'lib/a.so'].map((path) => readFileSync(join(root, 'out', path), 'utf8'))).toEqual([
    'content',
    '',
  ]);
});

test.each([
  ['parent.zip', () => zip('xx/escaped', '../escaped')],
  ['parent.tar', () => tar({ path: '../escaped' })],
  ['link.tar', () => tar({ path: 'up', type: 'SymbolicLink', linkpath: '..' }, { path: 'up/escaped' })],
])('%s cannot write outside its folder', async (name, make) => {
  await expect(unpackBytes(name, await make())).rejects.toThrow(`${name} cannot be unpacked`);
  expect(readdirSync(root)).toEqual(['archive', 'out']);
});
