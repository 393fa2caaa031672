import { operations, parseInput, type Usage, usageByBackend } from '@orchestrator/proto';
import { columns } from '../output/columns.ts';
import type { Connection } from './connection.ts';

export interface UsageOptions {
  days: number;
  daily?: boolean;
}

const heads = ['Backend', 'Calls', 'Tokens read', 'Tokens written', 'Tokens/s'];

export async function usage({ client, terminal }: Connection, { days, daily }: UsageOptions): Promise<void> {
  const input = parseInput({ ...operations.list_usage, name: 'usage' }, { days });
  const rows = await client.call(operations.list_usage, input);
  const periods = daily ? Map.groupBy(rows, ({ day }) => day) : new Map<string, Usage[]>([['', rows]]);
  const totals = [...periods].flatMap(([day, own]) =>
    usageByBackend(own).map((total) => ({ day: day || undefined, ...total })),
  );
  const lines = totals.map(({ day = '', backend, calls, promptTokens, completionTokens, tokensPerSecond }) => [
    day,
    backend,
    ...[calls, promptTokens, completionTokens, tokensPerSecond].map((figure) => figure?.toLocaleString() ?? '-'),
  ]);
  terminal.result(totals, () =>
    lines.length > 0 ? columns([[daily ? 'Day' : '', ...heads], ...lines]).join('\n') : '',
  );
  if (lines.length === 0) terminal.note('No model was called in that time. `chat <message>` calls one.');
}
