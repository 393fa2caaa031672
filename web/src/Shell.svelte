<!-- @component The frame around every page: the sidebar, and the event stream that feeds it. -->
<script lang="ts">
  import { getAbortSignal } from 'svelte';
  import { MediaQuery } from 'svelte/reactivity';
  import ChatPage from './chat/ChatPage.svelte';
  import ThreadDialogs from './chat/ThreadDialogs.svelte';
  import Keyboard from './keyboard/Keyboard.svelte';
  import { keepFocus } from './keyboard/keep-focus.ts';
  import { pages } from './pages.ts';
  import Drawer from './sidebar/Drawer.svelte';
  import Sidebar from './sidebar/Sidebar.svelte';
  import { approvals } from './state/approvals.svelte.ts';
  import { chat } from './state/chat.svelte.ts';
  import { route } from './state/route.svelte.ts';
  import Lazy from './ui/Lazy.svelte';

  const hiddenPollMs = 5000;

  const wide = new MediaQuery('min-width: 48rem');
  let visibilityState = $state<DocumentVisibilityState>();

  // A browser allows six connections to a host, so tabs in the background give theirs up.
  $effect(() => {
    if (visibilityState === 'visible') chat.follow(route.threadId, getAbortSignal());
  });

  // The title of a tab in the background still says what waits.
  $effect(() => {
    const poll = visibilityState === 'hidden' ? setInterval(() => void approvals.refresh(), hiddenPollMs) : undefined;
    return (): void => {
      clearInterval(poll);
    };
  });
</script>

<svelte:document bind:visibilityState />

{#snippet menu()}{#if !wide.current}<Drawer />{/if}{/snippet}

<Keyboard />
<ThreadDialogs />

<div class="shell" {@attach keepFocus}>
  {#if wide.current}<Sidebar />{/if}
  <main>
    {#if route.page !== 'chat'}
      <Lazy module={pages[route.page].load()} {menu}>{#snippet children(Page)}<Page {menu} />{/snippet}</Lazy>
    {:else}
      <ChatPage {menu} />
    {/if}
  </main>
</div>

<style>
  .shell {
    display: flex;
    height: 100dvh;
  }

  main {
    display: grid;
    flex: 1;
    grid-template: auto minmax(0, 1fr) auto / minmax(0, 1fr);
    min-width: 0;

    > :global(header) {
      display: flex;
      align-items: center;
      gap: var(--space-2);
      height: var(--bar);
      padding-inline: var(--space-3);
      border-bottom: 1px solid var(--line);
    }
  }
</style>
