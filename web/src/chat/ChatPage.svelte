<script lang="ts">
  import Lock from '@lucide/svelte/icons/lock';
  import { product } from '@orchestrator/proto';
  import { getAbortSignal } from 'svelte';
  import { MediaQuery } from 'svelte/reactivity';
  import Drawer from '../sidebar/Drawer.svelte';
  import Sidebar from '../sidebar/Sidebar.svelte';
  import { chat } from '../state/chat.svelte.ts';
  import { route } from '../state/route.svelte.ts';
  import BackendPicker from './BackendPicker.svelte';
  import Composer from './Composer.svelte';
  import Notices from './Notices.svelte';
  import Transcript from './Transcript.svelte';
  import Welcome from './Welcome.svelte';

  const wide = new MediaQuery('min-width: 48rem');
  let visibilityState = $state<DocumentVisibilityState>();

  // A browser allows six connections to a host, so tabs in the background give theirs up.
  $effect(() => {
    if (visibilityState === 'visible') chat.follow(route.threadId, getAbortSignal());
  });
</script>

<svelte:document bind:visibilityState />
<svelte:head><title>{chat.thread ? `${chat.thread.title} · ` : ''}{product.title}</title></svelte:head>

<div class="page">
  {#if wide.current}<Sidebar />{/if}
  <main>
    <header>
      {#if !wide.current}<Drawer />{/if}
      <BackendPicker />
      {#if chat.thread?.localOnly}
        <span class="badge accent" title="This chat holds device output"><Lock size={11} /> Local only</span>
      {/if}
      {#if chat.thread?.fromGuest}
        <span class="badge" title="Started over MCP without a token. Other programs on this computer can read it.">
          Guest chat
        </span>
      {/if}
    </header>
    {#key route.threadId}
      {#if chat.thread}<Transcript thread={chat.thread} />{:else}<Welcome />{/if}
    {/key}
    <footer class="column">
      <Notices />
      <Composer />
    </footer>
  </main>
</div>

<style>
  .page {
    display: flex;
    height: 100dvh;
  }

  main {
    display: grid;
    flex: 1;
    grid-template: auto minmax(0, 1fr) auto / minmax(0, 1fr);
    min-width: 0;
  }

  header {
    display: flex;
    align-items: center;
    gap: var(--space-2);
    height: var(--bar);
    padding-inline: var(--space-3);
    border-bottom: 1px solid var(--line);
  }

  footer {
    display: grid;
    gap: var(--space-2);
    padding-bottom: var(--space-4);
  }
</style>
