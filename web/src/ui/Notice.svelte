<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import type { Snippet } from 'svelte';
  import Ticked from './Ticked.svelte';

  interface Props {
    tone: 'danger' | 'warning';
    title: string;
    lines?: (string | undefined)[];
    children?: Snippet;
  }

  const { tone, title, lines = [], children }: Props = $props();
</script>

<div class={['notice', tone]} role={tone === 'danger' ? 'alert' : 'status'}>
  <CircleAlert size={16} aria-hidden="true" />
  <div class="text">
    <p class="title">{title}</p>
    {#each lines as line, index (index)}
      <p><Ticked text={line ?? ''} /></p>
    {/each}
  </div>
  {@render children?.()}
</div>

<style>
  .notice {
    display: flex;
    align-items: start;
    gap: var(--space-2);
    padding: var(--space-3);
    border-radius: var(--radius-md);
    font-size: var(--size-sm);
    line-height: 1.5;

    > :global(svg) {
      margin-top: 0.15em;
    }
  }

  .danger {
    background: var(--danger-soft);
    color: var(--danger);
  }

  .warning {
    background: var(--warning-soft);
    color: var(--warning);
  }

  .text {
    flex: 1;
    min-width: 0;
    overflow-wrap: anywhere;
  }

  .title {
    font-weight: 550;
  }

  .title ~ p {
    color: var(--text);
  }
</style>
