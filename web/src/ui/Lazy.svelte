<!-- @component Waits for code that is loaded on first use. -->
<script lang="ts" generics="Loaded">
  import type { Snippet } from 'svelte';
  import Notice from './Notice.svelte';

  const { module, children }: { module: Promise<{ default: Loaded }>; children: Snippet<[Loaded]> } = $props();
</script>

{#await module}
  <div></div>
{:then loaded}
  {@render children(loaded.default)}
{:catch}
  <div class="column">
    <Notice
      tone="warning"
      title="This part could not be loaded."
      lines={['The orchestrator has stopped, or has been updated.']}
    >
      <button class="button small" onclick={() => location.reload()}>Reload</button>
    </Notice>
  </div>
{/await}

<style>
  .column {
    padding-block: var(--space-6);
  }
</style>
