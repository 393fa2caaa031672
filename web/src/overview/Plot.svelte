<!-- @component The axes of a plot by day. What is drawn between them is given the scales, in pixels. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { dayInWords } from './days.ts';
  import { type Scales, ticksUpTo } from './series.ts';

  interface Props {
    title: string;
    days: string[];
    highest: number;
    children: Snippet<[Scales]>;
  }

  const { title, days, highest, children }: Props = $props();

  const [height, top, bottom, left, right, labelWidth] = [190, 10, 24, 40, 16, 60];
  const compact = new Intl.NumberFormat(undefined, { notation: 'compact' });
  let width = $state(0);
  const ticks = $derived(ticksUpTo(highest));
  const dayWidth = $derived(Math.max(0, width - left - right) / days.length);
  const labelEvery = $derived(Math.ceil(labelWidth / dayWidth));
  const x = (day: number): number => left + (day + 0.5) * dayWidth;
  const y = (value: number): number => height - bottom - (value / (ticks.at(-1) ?? 1)) * (height - top - bottom);
</script>

<figure bind:clientWidth={width}>
  <figcaption class="strong">{title}</figcaption>
  <svg {height} role="img" aria-label="{title}, by backend. The tables below have the figures.">
    {#each ticks as tick (tick)}
      <line x1={left} x2="100%" y1={y(tick)} y2={y(tick)} />
      <text x={left - 8} y={y(tick)} text-anchor="end" dominant-baseline="middle">{compact.format(tick)}</text>
    {/each}
    {#each days as day, index (day)}
      {#if (days.length - 1 - index) % labelEvery === 0}
        <text x={x(index)} y={height - 6} text-anchor="middle">{dayInWords(day)}</text>
      {/if}
    {/each}
    {@render children({ x, y, dayWidth })}
  </svg>
</figure>

<style>
  svg {
    display: block;
    width: 100%;
    overflow: visible;
  }

  line {
    stroke: var(--line);
  }

  text {
    fill: var(--text-muted);
    font-size: var(--size-xs);
  }
</style>
