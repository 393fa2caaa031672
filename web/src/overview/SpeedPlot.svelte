<script lang="ts">
  import { dayInWords } from './days.ts';
  import Plot from './Plot.svelte';
  import type { Scales, Series } from './series.ts';

  const { days, series }: { days: string[]; series: Series[] } = $props();

  const lines = $derived(
    series.map(({ name, colour, daily }) => ({
      name,
      colour,
      points: daily.flatMap(({ tokensPerSecond: speed }, day) => (speed === undefined ? [] : { day, speed })),
    })),
  );
  const highest = $derived(Math.max(0, ...lines.flatMap(({ points }) => points.map(({ speed }) => speed))));
</script>

<Plot title="Tokens a second" {days} {highest}>
  {#snippet children({ x, y, dayWidth }: Scales)}
    {#each lines as { name, colour, points } (name)}
      <g style:color={colour}>
        <polyline points={points.flatMap(({ day, speed }) => [x(day), y(speed)]).join(' ')} />
        {#each points as { day, speed } (day)}
          <circle cx={x(day)} cy={y(speed)} r={dayWidth > 12 ? 3.5 : 2}>
            <title>{name}, {dayInWords(days[day])}: {speed.toLocaleString()} tokens/s</title>
          </circle>
        {/each}
      </g>
    {/each}
  {/snippet}
</Plot>

<style>
  polyline {
    fill: none;
    stroke: currentColor;
    stroke-linejoin: round;
    stroke-width: 2;
  }

  circle {
    fill: currentColor;
  }
</style>
