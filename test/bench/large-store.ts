import { DatabaseSync } from 'node:sqlite';
import { draws } from '../support/draws.ts';

const vocabulary = 20_000;
const distinctTexts = 5003;

/** Words as uneven as a language's: `word1` is in most texts, and `word5000` in a few. */
export function prose(seed: number, words: number) {
  return draws(seed, words, 0, 9999)
    .map((draw) => `word${Math.floor(vocabulary ** (draw / 10_000))}`)
    .join(' ');
}

/** Copies a thread that the product has stored, with other words, since sending so many would take an hour. */
export function copyThread(file: string, threadId: string, copies: number) {
  using db = new DatabaseSync(file, { timeout: 5000 });
  const texts = Array.from({ length: distinctTexts }, (_, n) => prose(n, 80));
  let drawn = 0;
  db.function('prose', (length) => texts[drawn++ % distinctTexts]!.slice(0, Number(length)));

  const copy = (table: string, where: string, changed: Record<string, string>) => {
    const columns = db.prepare('SELECT name FROM pragma_table_info(?)').all(table);
    const values = columns.map(({ name }) => changed[String(name)] ?? `"${String(name)}"`);
    const counter = `WITH RECURSIVE copy(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < ${copies})`;
    const original = `original AS MATERIALIZED (SELECT * FROM ${table} WHERE ${where})`;
    db.prepare(
      `${counter}, ${original} INSERT INTO ${table} SELECT ${values.join()} FROM copy CROSS JOIN original`,
    ).run(threadId);
  };
  const id = (column: string) => `printf('%08x', n) || substr(${column}, 9)`;
  const ofItsRuns = 'runId IN (SELECT id FROM Run WHERE threadId = ?)';
  db.exec('BEGIN IMMEDIATE');
  copy('Thread', 'id = ?', { id: id('id'), lastRunId: id('lastRunId'), title: 'prose(40)' });
  copy('Run', 'threadId = ?', { id: id('id'), threadId: id('threadId'), message: 'prose(150)', searchable: '0' });
  copy('Step', ofItsRuns, { runId: id('runId'), content: 'prose(600)' });
  copy('Event', ofItsRuns, { id: 'NULL', runId: id('runId') });
  db.exec('COMMIT; PRAGMA wal_checkpoint(TRUNCATE)');
}
