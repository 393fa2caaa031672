<!-- @component The frame of every page but the chat. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import Title from './Title.svelte';

  interface Props {
    title: string;
    menu: Snippet;
    aside?: Snippet;
    wide?: boolean;
    children: Snippet;
  }

  const { title, menu, aside, wide = false, children }: Props = $props();
</script>

<Title text={title} />

<header>
  {@render menu()}
  <h1 class="truncate">{title}</h1>
  {@render aside?.()}
</header>
<!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrolling region must be reachable by keyboard) -->
<section aria-label={title} tabindex="0">
  <div class={['column content', { wide }]}>{@render children()}</div>
</section>

<style>
  h1 {
    flex: 1;
    padding-inline: var(--space-3);
    font-size: var(--size-md);
    font-weight: 550;
  }

  section {
    overflow-y: auto;
    outline-offset: -2px;
  }

  .wide {
    --column: 72rem;
  }

  .content {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-4);
    padding-block: var(--space-6);

    > :global(h2) {
      margin-top: var(--space-3);
      font-size: var(--size-sm);
      font-weight: 600;
    }
  }
</style>
