import { totalUsage, type Usage, usageByBackend, type UsageTotal } from '@orchestrator/proto';

/** As many as tokens.css has. */
const colours = 6;
const dayMs = 86_400_000;

export interface Series {
  name: string;
  colour: string;
  total: UsageTotal;
  /** One for each day of the plot. */
  daily: UsageTotal[];
}

/** From a plot's days and values to its pixels. */
export interface Scales {
  /** The middle of a day. */
  x: (day: number) => number;
  y: (value: number) => number;
  dayWidth: number;
}

/** In UTC, as the ledger has them, oldest first. */
export function lastDays(count: number, now: number): string[] {
  return Array.from({ length: count }, (_, index) =>
    new Date(now - (count - 1 - index) * dayMs).toISOString().slice(0, 10),
  );
}

/** A series for each backend. When the colours run out, the least used share the last. */
export function seriesOf(rows: Usage[], days: string[]): Series[] {
  const backends = usageByBackend(rows).map(({ backend }) => backend);
  const rest = backends.length > colours ? backends.splice(colours - 1) : [];
  // By name, so that two backends do not swap colours as one overtakes the other.
  const groups = backends.sort().map((backend) => ({ name: backend, members: [backend] }));
  if (rest.length > 0) groups.push({ name: `${String(rest.length)} others`, members: rest });
  return groups.map(({ name, members }, index) => {
    const own = rows.filter(({ backend }) => members.includes(backend));
    const byDay = Map.groupBy(own, ({ day }) => day);
    return {
      name,
      colour: `var(--series-${String(index + 1)})`,
      total: totalUsage(own),
      daily: days.map((day) => totalUsage(byDay.get(day) ?? [])),
    };
  });
}

/** Round figures from 0 to `highest` or just beyond. */
export function ticksUpTo(highest: number): number[] {
  const least = Math.max(1, highest / 4);
  const magnitude = 10 ** Math.floor(Math.log10(least));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= least) ?? 10);
  return Array.from({ length: Math.max(1, Math.ceil(highest / step)) + 1 }, (_, index) => index * step);
}
