import { setTimeout as sleep } from 'node:timers/promises';
import { OrchestratorError } from '@orchestrator/proto';
import Sqlite from 'better-sqlite3';

const patienceMs = 30_000;

/**
 * Copies databases as they all stood at one instant, without holding up their writers. An approval in one refers to a
 * draft in another, and services recover from the state of an instant as they do from a crash.
 */
export async function snapshot(copies: { from: string; to: string }[]): Promise<void> {
  const open = (file: string): Sqlite.Database => new Sqlite(file, { readonly: true });
  const sources = copies.map(({ from, to }) => ({ from, to, reader: open(from), watcher: open(from) }));
  // Changes whenever another connection commits.
  const versions = (): string => sources.map(({ watcher }) => watcher.pragma('data_version', { simple: true })).join();
  try {
    const giveUpAt = Date.now() + patienceMs;
    for (;;) {
      const before = versions();
      for (const { reader } of sources) reader.exec('BEGIN; SELECT 1 FROM sqlite_schema');
      if (versions() === before) break;
      for (const { reader } of sources) reader.exec('ROLLBACK');
      if (Date.now() > giveUpAt)
        throw new OrchestratorError(
          'unavailable',
          'The databases never stood still.',
          'Try again when less is running.',
        );
      await sleep(1);
    }
    // The copy is of the transaction that is open.
    for (const { reader, to } of sources) await reader.backup(to);
  } finally {
    for (const connection of sources.flatMap(({ reader, watcher }) => [watcher, reader])) connection.close();
  }
}
