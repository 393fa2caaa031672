import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { defaultGrant } from './default-grant.ts';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'grants-')));
for (const folder of ['app/services', 'app/workspace', 'app-notes', 'state'])
  mkdirSync(join(root, folder), { recursive: true });
symlinkSync(join(root, 'state'), join(root, 'to-state'));
symlinkSync(join(root, 'app-notes'), join(root, 'to-notes'));
afterAll(() => rmSync(root, { recursive: true }));

const grant = (path: string) =>
  defaultGrant(join(root, path), { installDir: join(root, 'app'), stateDir: join(root, 'state') });

test.each([
  ['app-notes', 'app-notes'],
  ['to-notes', 'app-notes'],
  ['app/workspace', 'app/workspace'],
])('%s is granted as %s', async (path, real) => {
  expect(await grant(path)).toEqual({ directory: join(root, real) });
});

test.each([
  ['app', /own files/],
  ['app/services', /own files/],
  ['to-state', /own files/],
  ['missing', /not a folder/],
])('%s is refused', async (path, reason) => {
  expect(await grant(path)).toEqual({ refusal: expect.stringMatching(reason) });
});
