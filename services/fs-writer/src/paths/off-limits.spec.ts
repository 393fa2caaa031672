import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Layout } from '@orchestrator/common/disk';
import { OffLimits } from './off-limits.ts';

test('an updated archive keeps all of the unpacked folder closed', () => {
  const parent = realpathSync(mkdtempSync(join(tmpdir(), 'off-limits-')));
  const [archive, updated] = [join(parent, 'app'), join(parent, 'app', 'versions', '2.0.0')];
  for (const copy of [archive, updated]) {
    mkdirSync(join(copy, 'runtime', 'bin'), { recursive: true });
    writeFileSync(join(copy, 'runtime', 'bin', 'node'), '');
  }
  const offLimits = new OffLimits(new Layout(join(updated, 'dist'), {}));
  rmSync(parent, { recursive: true });
  const paths = ['app/bin/launcher', 'app/versions/current', 'notes.md'];
  expect(paths.map((path) => offLimits.covers(join(parent, path)))).toEqual([true, true, false]);
});
