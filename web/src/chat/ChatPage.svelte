<script lang="ts">
  import type { Snippet } from 'svelte';
  import { chat } from '../state/chat.svelte.ts';
  import { route } from '../state/route.svelte.ts';
  import Lazy from '../ui/Lazy.svelte';
  import Title from '../ui/Title.svelte';
  import BackendPicker from './BackendPicker.svelte';
  import Composer from './Composer.svelte';
  import FolderMenu from './FolderMenu.svelte';
  import ModelState from './ModelState.svelte';
  import Notices from './Notices.svelte';
  import ThreadMenu from './ThreadMenu.svelte';
  import Welcome from './Welcome.svelte';

  const { menu }: { menu: Snippet } = $props();

  /** The first screen does without it. Typing fetches it ahead. */
  const loadTranscript = (): Promise<typeof import('./Transcript.svelte')> => import('./Transcript.svelte');
</script>

<Title text={chat.thread?.title} />

<header>
  {@render menu()}
  <BackendPicker />
  <ModelState />
  {#if chat.thread?.fromGuest}
    <span class="badge" title="Started over MCP without a token. Other programs on this computer can read it.">
      Guest chat
    </span>
  {:else if chat.thread?.fromClient}
    <span class="badge" title="Started with a client key, whose holder can read it.">Client chat</span>
  {/if}
  <span class="gap"></span>
  <FolderMenu />
  {#if chat.thread}<ThreadMenu thread={chat.thread} />{/if}
</header>
{#key route.threadId}
  {#if route.threadId && (chat.thread ?? !chat.loaded)}<Lazy module={loadTranscript()}>
      {#snippet children(Transcript)}{#if chat.thread}<Transcript
            thread={chat.thread}
          />{:else}<div></div>{/if}{/snippet}
    </Lazy>{:else}<Welcome />{/if}
{/key}
<footer class="column" oninput={() => loadTranscript().catch(() => undefined)}>
  <Notices />
  <Composer />
</footer>

<style>
  .gap {
    flex: 1;
  }

  footer {
    display: grid;
    gap: var(--space-2);
    padding-bottom: var(--space-4);
  }
</style>
