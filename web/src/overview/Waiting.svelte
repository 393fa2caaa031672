<script lang="ts">
  import { operations, revealed } from '@orchestrator/proto';
  import { Polled } from '../state/polled.svelte.ts';
  import { pageHref } from '../state/route.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import Card from '../ui/Card.svelte';
  import { dateAndTime } from '../ui/dates.ts';
  import Unanswered from './Unanswered.svelte';

  const mostShown = 4;
  const pending = new Polled(() => session.client.call(operations.list_approvals, { limit: 1000 }), 2000);
  const count = $derived(pending.value?.length ?? 0);
</script>

<Card title="Waiting for Approve">
  {#snippet aside()}
    {#if count > 0}
      <a class="button primary small" href={pageHref('approvals')}>
        Review {count > 1 ? `all ${String(count)}` : 'it'}
      </a>
    {/if}
  {/snippet}
  {#if !pending.value}
    <Unanswered failure={pending.failure} waitingFor="Reading the queue…" />
  {:else if count > 0}
    <ul class="rows">
      {#each pending.value.toReversed().slice(0, mostShown) as { id, summary, requesterName, createdAt } (id)}
        <li>
          <div>
            <p class="truncate">{revealed(summary)}</p>
            <p class="muted">{requesterName} · {dateAndTime.format(createdAt)}</p>
          </div>
        </li>
      {/each}
    </ul>
  {:else}
    <p class="muted">Nothing waits for you. File changes, commands and requests for a folder appear here.</p>
  {/if}
</Card>
