import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { expect, test } from '@jest/globals';
import Sqlite from 'better-sqlite3';
import { snapshot } from './snapshot.ts';

/** Counts up in one database and then in the other, so at any instant the first is ahead by one at most. */
const counter = `
  const { parentPort, workerData } = require('node:worker_threads');
  const all = workerData.map((file) => new (require('better-sqlite3'))(file));
  for (const db of all) db.exec('PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 0 AS n');
  setInterval(() => all.forEach((db) => db.exec('UPDATE t SET n = n + 1')), 1);
  parentPort.postMessage('counting');`;

test('databases that are being written are copied as of one instant', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'orchestrator-snapshot-'));
  const files = ['first', 'second'].map((name) => join(folder, name));
  const writer = new Worker(counter, { eval: true, workerData: files });
  try {
    await once(writer, 'message');
    for (let round = 0; round < 20; round++) {
      const copies = files.map((from) => ({ from, to: `${from}-${round}` }));
      await snapshot(copies);
      const [first, second] = copies.map(({ to }) => {
        const copy = new Sqlite(to);
        const count = copy.prepare('SELECT n FROM t').pluck().get() as number;
        copy.close();
        return count;
      });
      expect([0, 1]).toContain(first! - second!);
    }
  } finally {
    await writer.terminate();
    rmSync(folder, { recursive: true });
  }
});
