import { operations } from '@orchestrator/proto';
import { onlyMatch } from '../output/ids.ts';
import type { Connection } from './connection.ts';

export async function renameThread(connection: Connection, start: string, words: string[]): Promise<void> {
  const thread_id = await findThread(connection, start);
  const thread = await connection.client.call(operations.chat_update, { thread_id, title: words.join(' ') });
  connection.terminal.result(thread, () => thread.title);
}

export async function exportThread(connection: Connection, start: string): Promise<void> {
  const thread_id = await findThread(connection, start);
  const format = connection.terminal.json ? 'json' : 'markdown';
  const { text } = await connection.client.call(operations.chat_export, { thread_id, format });
  if (format === 'json') connection.terminal.data(JSON.parse(text) as object, 2);
  else connection.terminal.line(text);
}

/** By the start of its own id, or of that of one of its runs, which is what `runs` and `search` show. */
export async function findThread({ client }: Connection, start: string): Promise<string> {
  const [threads, runs] = await Promise.all([
    client.call(operations.chat_list, { limit: 1000 }),
    client.call(operations.list_runs, { id: start, limit: 2 }),
  ]);
  const ids = new Set([
    ...threads.map(({ id }) => id).filter((id) => id.startsWith(start)),
    ...runs.map((run) => run.threadId),
  ]);
  // A thread too old to be listed is still found by its whole id.
  if (ids.size === 0) return (await client.call(operations.chat_get, { thread_id: start })).id;
  return onlyMatch([...ids], 'thread', start, 'Give more of it.');
}
