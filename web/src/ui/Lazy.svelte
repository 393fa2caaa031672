<!-- @component Waits for a page's code, which is loaded on first use. -->
<script lang="ts" generics="Loaded">
  import type { Snippet } from 'svelte';
  import { chat } from '../state/chat.svelte.ts';
  import NotLoaded from './NotLoaded.svelte';

  interface Props {
    module: Promise<{ default: Loaded }>;
    /** For a page that brings its own header. */
    menu?: Snippet;
    children: Snippet<[Loaded]>;
  }

  const { module, menu, children }: Props = $props();

  let wasOffline = false;

  /** Nothing is lost by it, since the page was never drawn. */
  function reloadOnceOnline(): void {
    if (chat.offline) wasOffline = true;
    else if (wasOffline) location.reload();
  }
</script>

{#await module}
  <div></div>
{:then loaded}
  {@render children(loaded.default)}
{:catch}
  {#if menu}<header>{@render menu()}</header>{/if}
  <div class="column" {@attach reloadOnceOnline}><NotLoaded /></div>
{/await}

<style>
  .column {
    padding-block: var(--space-6);
  }
</style>
