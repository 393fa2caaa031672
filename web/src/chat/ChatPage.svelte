<script lang="ts">
  import Lock from '@lucide/svelte/icons/lock';

  import type { Snippet } from 'svelte';
  import { chat } from '../state/chat.svelte.ts';
  import { route } from '../state/route.svelte.ts';
  import Title from '../ui/Title.svelte';
  import BackendPicker from './BackendPicker.svelte';
  import Composer from './Composer.svelte';
  import FolderMenu from './FolderMenu.svelte';
  import Notices from './Notices.svelte';
  import Transcript from './Transcript.svelte';
  import Welcome from './Welcome.svelte';

  const { menu }: { menu: Snippet } = $props();
</script>

<Title text={chat.thread?.title} />

<header>
  {@render menu()}
  <BackendPicker />
  {#if chat.thread?.localOnly}
    <span class="badge accent" title="Only local models may see it"><Lock size={11} /> Local only</span>
  {/if}
  {#if chat.thread?.fromGuest}
    <span class="badge" title="Started over MCP without a token. Other programs on this computer can read it.">
      Guest chat
    </span>
  {:else if chat.thread?.fromClient}
    <span class="badge" title="Started with a client key, whose holder can read it.">Client chat</span>
  {/if}
  <FolderMenu />
</header>
{#key route.threadId}
  {#if chat.thread}<Transcript thread={chat.thread} />{:else}<Welcome />{/if}
{/key}
<footer class="column">
  <Notices />
  <Composer />
</footer>

<style>
  footer {
    display: grid;
    gap: var(--space-2);
    padding-bottom: var(--space-4);
  }
</style>
