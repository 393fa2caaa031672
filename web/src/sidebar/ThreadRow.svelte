<script lang="ts">
  import type { ThreadSummary } from '@orchestrator/proto';

  import ThreadMenu from '../chat/ThreadMenu.svelte';
  import { route, threadHref } from '../state/route.svelte.ts';

  interface Props {
    thread: ThreadSummary;
    onOpen: (() => void) | undefined;
  }

  const { thread, onOpen }: Props = $props();
  const current = $derived(thread.id === route.threadId);
</script>

<li class={{ current }}>
  <a href={threadHref(thread.id)} aria-current={current ? 'page' : undefined} title={thread.title} onclick={onOpen}>
    <span class="truncate">{thread.title}</span>
    {#if thread.fromGuest}<span class="badge">Guest</span>{/if}
    {#if thread.busy}<span class="pulse" role="img" aria-label="Answering"></span>{/if}
  </a>
  <ThreadMenu {thread} small />
</li>

<style>
  li {
    display: flex;
    align-items: center;
    padding-right: var(--space-1);
    border-radius: var(--radius-md);

    &:hover {
      background: var(--surface-hover);
    }

    &.current {
      background: var(--surface-selected);
      font-weight: 500;
    }
  }

  a {
    display: flex;
    flex: 1;
    align-items: center;
    gap: var(--space-2);
    min-width: 0;
    height: 2.25rem;
    padding-inline: var(--space-3) var(--space-1);
    border-radius: inherit;
    color: inherit;
    text-decoration: none;
  }

  .truncate {
    flex: 1;
  }

  @media (hover: hover) {
    li:not(:hover, :focus-within) :global(button:not([aria-expanded='true'])) {
      max-width: 0;
      opacity: 0;
    }
  }
</style>
