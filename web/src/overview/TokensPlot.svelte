<script lang="ts">
  import { tokensIn } from '@orchestrator/proto';
  import { dayInWords } from './days.ts';
  import Plot from './Plot.svelte';
  import type { Scales, Series } from './series.ts';

  const { days, series }: { days: string[]; series: Series[] } = $props();

  const bars = $derived(
    days.flatMap((_, day) => {
      let stacked = 0;
      return series.flatMap(({ name, colour, daily }) => {
        const tokens = daily[day] ? tokensIn(daily[day]) : 0;
        return tokens > 0 ? { name, colour, day, tokens, upTo: (stacked += tokens) } : [];
      });
    }),
  );
</script>

<Plot title="Tokens a day" {days} highest={Math.max(0, ...bars.map(({ upTo }) => upTo))}>
  {#snippet children({ x, y, dayWidth }: Scales)}
    {const width = $derived(Math.min(36, 0.75 * dayWidth))}
    {#each bars as { name, colour, day, tokens, upTo } (`${String(day)} ${name}`)}
      <rect x={x(day) - width / 2} y={y(upTo)} {width} height={y(0) - y(tokens)} style:fill={colour}>
        <title>{name}, {dayInWords(days[day])}: {tokens.toLocaleString()} tokens</title>
      </rect>
    {/each}
  {/snippet}
</Plot>
