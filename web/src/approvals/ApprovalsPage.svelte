<script lang="ts">
  import type { Snippet } from 'svelte';
  import { approvals, whileCurrent } from '../state/approvals.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import { pageHref } from '../state/route.svelte.ts';
  import Failure from '../ui/Failure.svelte';
  import Page from '../ui/Page.svelte';
  import ApprovalCard from './ApprovalCard.svelte';

  const { menu }: { menu: Snippet } = $props();

  const perPage = 20;
  let wanted = $state(perPage);
  const decided = whileCurrent(() => approvals.list({ status: 'decided', limit: Math.min(wanted, 1000) }));
</script>

<Page title="Approvals" {menu}>
  {#snippet aside()}<a class="button quiet" href={pageHref('audit')}>Audit log</a>{/snippet}
  <Failure problem={chat.offline} />
  <!-- Oldest first, so that a new one does not move the button that is about to be pressed. -->
  {#each approvals.pending?.toReversed() ?? [] as approval (approval.id)}
    <ApprovalCard {approval} />
  {:else}
    {#if approvals.pending && !chat.offline}<p class="muted">
        Nothing waits for you. File changes, commands and requests for a folder appear here.
      </p>{/if}
  {/each}
  {#if decided.items?.length}
    <h2>Decided</h2>
    {#each decided.items as approval (approval.id)}<ApprovalCard {approval} />{/each}
    {#if decided.items.length === wanted}
      <button class="button" onclick={() => (wanted += perPage)}>Show older ones</button>
    {/if}
  {/if}
</Page>
