import type { Usage } from './operations/admin.ts';

export interface UsageTotal extends Pick<Usage, 'calls' | 'promptTokens' | 'completionTokens'> {
  /** Absent if no reply was timed. A long reply weighs more than a short one. */
  tokensPerSecond: number | undefined;
}

export function totalUsage(rows: Usage[]): UsageTotal {
  const sum = (field: Exclude<keyof Usage, 'day' | 'backend' | 'caller'>): number =>
    rows.reduce((total, row) => total + row[field], 0);
  return {
    calls: sum('calls'),
    promptTokens: sum('promptTokens'),
    completionTokens: sum('completionTokens'),
    tokensPerSecond: sum('timedMs') > 0 ? Math.round((10_000 * sum('timedTokens')) / sum('timedMs')) / 10 : undefined,
  };
}

export function tokensIn({ promptTokens, completionTokens }: UsageTotal): number {
  return promptTokens + completionTokens;
}

/** The busiest first. */
export function usageByBackend(rows: Usage[]): (UsageTotal & { backend: string })[] {
  return [...Map.groupBy(rows, ({ backend }) => backend)]
    .map(([backend, own]) => ({ backend, ...totalUsage(own) }))
    .sort((a, b) => tokensIn(b) - tokensIn(a));
}
