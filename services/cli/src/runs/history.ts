import {
  entryInWords,
  isUnderWay,
  type LogEntry,
  operations,
  parseInput,
  type Run,
  type RunKind,
} from '@orchestrator/proto';
import { columns } from '../output/columns.ts';
import { shortId } from '../output/ids.ts';
import type { Connection } from './connection.ts';
import { exitCodes } from './exit-codes.ts';
import { LogReader } from './log-reader.ts';
import { stateOf, timeOf } from './wording.ts';

export interface ListOptions {
  kind?: RunKind;
  limit?: number;
}

export interface LogOptions {
  types?: string;
  follow?: boolean;
}

export function rowOf(run: Run): string[] {
  return [shortId(run.id), timeOf(run.createdAt), run.kind, stateOf(run), run.title];
}

export async function runs({ client, terminal }: Connection, { kind, limit }: ListOptions): Promise<void> {
  const found = await client.call(operations.list_runs, { kind, limit });
  terminal.result(found, () => columns(found.map(rowOf)).join('\n'));
  if (found.length === 0) terminal.note('There are no such runs. `run <prompt>` starts one.');
}

export async function search({ client, terminal }: Connection, query: string, { limit }: ListOptions): Promise<void> {
  const found = await client.call(operations.search_runs, { query, limit });
  const { hits, note } = found;
  const heads = columns(
    hits.map(({ runId, createdAt, kind, title }) => [shortId(runId), timeOf(createdAt), kind, title]),
  );
  terminal.result(found, () =>
    hits.flatMap(({ excerpt }, index) => [heads[index], `  ${excerpt.replaceAll(/\s+/g, ' ')}`]).join('\n'),
  );
  if (hits.length === 0) terminal.note('Nothing matches.');
  terminal.note(note);
}

export async function logs(connection: Connection, start: string, options: LogOptions): Promise<void> {
  const { terminal } = connection;
  const { id } = await connection.findRun(start);
  const { types } = parseInput({ ...operations.get_run_log, name: 'logs' }, { run_id: id, types: options.types });
  const log = new LogReader(connection, id, (entry: LogEntry) => {
    if (types && !types.includes(entry.type)) return;
    if (terminal.json) terminal.data(entry);
    else terminal.line(`${timeOf(entry.at)}  ${entryInWords(entry)}`);
  });
  // With its reader gone, there is nobody to follow it for.
  process.stdout.once('error', () => process.exit(exitCodes.success));
  const goesOn = (run: Run): boolean => isUnderWay(run) || run.status === 'waiting';
  while (options.follow && goesOn(await connection.readRun(id))) await log.untilChange();
  await log.catchUp();
}
