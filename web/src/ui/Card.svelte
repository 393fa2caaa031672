<!-- @component A titled part of a page. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  const { title, aside, children }: { title: string; aside?: Snippet; children: Snippet } = $props();
</script>

<section aria-label={title}>
  <div class="head">
    <h2>{title}</h2>
    {@render aside?.()}
  </div>
  {@render children()}
</section>

<style>
  section {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    align-content: start;
    gap: var(--space-3);
    padding: var(--space-4);
    border: 1px solid var(--line);
    border-radius: var(--radius-md);
    font-size: var(--size-sm);

    > :global(.rows:last-child > li:last-child) {
      padding-bottom: 0;
    }
  }

  .head {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: space-between;
    gap: var(--space-2);
  }

  h2 {
    font-size: var(--size-md);
    font-weight: 600;
  }
</style>
