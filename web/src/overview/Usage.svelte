<script lang="ts">
  import { operations } from '@orchestrator/proto';
  import { Polled } from '../state/polled.svelte.ts';
  import { newChatHref } from '../state/route.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import Card from '../ui/Card.svelte';
  import { dayInWords } from './days.ts';
  import { lastDays, seriesOf } from './series.ts';
  import SpeedPlot from './SpeedPlot.svelte';
  import TokensPlot from './TokensPlot.svelte';
  import Unanswered from './Unanswered.svelte';
  import UsageTable from './UsageTable.svelte';

  let period = $state(7);
  const usage = new Polled(async () => {
    const days = lastDays(period, Date.now());
    return { days, series: seriesOf(await session.client.call(operations.list_usage, { days: period }), days) };
  }, 3000);

  function pick(days: number): void {
    period = days;
    void usage.refresh();
  }
</script>

<Card title="Usage">
  {#snippet aside()}
    <select class="field" aria-label="Period" bind:value={() => period, pick}>
      {#each [7, 30, 90] as days (days)}<option value={days}>Last {days} days</option>{/each}
    </select>
  {/snippet}
  {#if !usage.value}
    <Unanswered failure={usage.failure} waitingFor="Adding it up…" />
  {:else if usage.value.series.length === 0}
    <p class="muted">
      No model was called in these days. <a href={newChatHref}>Start a chat</a>, and its tokens and speed appear here.
    </p>
  {:else}
    {const { days, series } = $derived(usage.value)}
    <div class="plots">
      <TokensPlot {days} {series} />
      <SpeedPlot {days} {series} />
    </div>
    <UsageTable label="Totals" rows={series} />
    <details>
      <summary class="muted">Day by day, in UTC</summary>
      {#each [...days.entries()].reverse() as [index, day] (day)}
        {const rows = $derived(
          series.flatMap(({ name, colour, daily }) =>
            daily[index]?.calls ? { name, colour, total: daily[index] } : [],
          ),
        )}
        {#if rows.length > 0}
          <h3>{dayInWords(day)}</h3>
          <UsageTable label={dayInWords(day)} {rows} />
        {/if}
      {/each}
    </details>
  {/if}
</Card>

<style>
  .plots {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr));
    gap: var(--space-4) var(--space-6);
  }

  summary {
    cursor: pointer;
  }

  h3 {
    margin-top: var(--space-3);
    font-size: inherit;
    font-weight: 550;
  }
</style>
