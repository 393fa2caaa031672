<!-- @component One round of a debate. Once the answer stands, a later visit finds it folded. -->
<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import type { Message } from '@orchestrator/proto';
  import { untrack } from 'svelte';
  import Reply from './Reply.svelte';

  const { drafts, startsFolded }: { drafts: Message[]; startsFolded: boolean } = $props();

  let open = $state(untrack(() => !startsFolded));
  let expanded = $state(false);
  const round = $derived(drafts[0]?.round ?? 1);
  const title = $derived(round > 1 ? `Round ${String(round)}: critique` : 'Drafts');
</script>

<div class="heading">
  <h2>
    <button class="button quiet small" aria-expanded={open} onclick={() => (open = !open)}>
      <ChevronRight size={13} />
      {title}
      {#if !open}<span class="truncate">
          · {drafts.map(({ nickname, label }) => nickname ?? label).join(', ')}
        </span>{/if}
    </button>
  </h2>
  {#if open}
    <button class="button quiet small" onclick={() => (expanded = !expanded)}>
      {expanded ? 'Side by side' : 'Show in full'}
    </button>
  {/if}
</div>
{#if open}
  <div class={['drafts', { expanded, pairs: drafts.length === 4 }]} role="group" aria-label={title}>
    {#each drafts as message (message.id)}<Reply {message} clipped={!expanded} />{/each}
  </div>
{/if}

<style>
  .heading {
    display: flex;
    align-items: center;
    justify-content: space-between;
  }

  h2 {
    display: flex;
    min-width: 0;

    button {
      gap: var(--space-1);
      min-width: 0;
      padding-left: 0;
      white-space: nowrap;
    }
  }

  [aria-expanded='true'] :global(svg) {
    rotate: 90deg;
  }

  .drafts {
    --draft-height: 13rem;

    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(14rem, 100%), 1fr));
    gap: var(--space-3);

    &.pairs {
      grid-template-columns: repeat(auto-fit, minmax(min(max(14rem, 40%), 100%), 1fr));
    }

    &.expanded {
      --draft-height: none;

      grid-template-columns: minmax(0, 1fr);
    }
  }
</style>
