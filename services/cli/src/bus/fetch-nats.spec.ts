import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { fromOfficialRelease, releaseNameFor } from './fetch-nats.ts';

const releaseName = releaseNameFor(process);
const root = mkdtempSync(join(tmpdir(), 'release-'));
mkdirSync(join(root, releaseName));
writeFileSync(join(root, releaseName, 'nats-server'), 'the program');
const archive = execFileSync('tar', ['-cz', '-f', '-', releaseName], { cwd: root });

const server = createServer(({ url = '' }, response) => {
  if (url.endsWith('SHA256SUMS')) response.end(`${hash('sha256', archive)}  ${releaseName}.tar.gz\n`);
  else response.end(url.startsWith('/tampered') ? Buffer.concat([archive, Buffer.of(0)]) : archive);
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

afterAll(() => {
  server.close();
  rmSync(root, { recursive: true });
});

test('a release that matches its checksum is unpacked', async () => {
  expect(readFileSync(await fromOfficialRelease(mkdtempSync(join(root, 'a')), `${origin}/good`), 'utf8')).toBe(
    'the program',
  );
});

test('one that does not is never written', async () => {
  const dir = mkdtempSync(join(root, 'b'));
  await expect(fromOfficialRelease(dir, `${origin}/tampered`)).rejects.toThrow('SHA-256');
  expect(readdirSync(dir)).toEqual([]);
});
