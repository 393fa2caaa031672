<script lang="ts">
  import ArrowLeft from '@lucide/svelte/icons/arrow-left';
  import Monitor from '@lucide/svelte/icons/monitor';
  import Moon from '@lucide/svelte/icons/moon';
  import Plus from '@lucide/svelte/icons/plus';
  import Search from '@lucide/svelte/icons/search';
  import Settings from '@lucide/svelte/icons/settings';
  import Sun from '@lucide/svelte/icons/sun';
  import { product } from '@orchestrator/proto';
  import { palette } from '../keyboard/palette.svelte.ts';
  import { shortcuts } from '../keyboard/shortcuts.ts';
  import { pageList } from '../pages.ts';
  import { chat } from '../state/chat.svelte.ts';
  import { newChatHref, pageHref, route } from '../state/route.svelte.ts';
  import { theme } from '../state/preferences.svelte.ts';

  import CopyButton from '../ui/CopyButton.svelte';

  import PageLinks from './PageLinks.svelte';
  import ThreadRow from './ThreadRow.svelte';

  const { onNavigate }: { onNavigate?: () => void } = $props();

  const inSettings = $derived(pageList.some(([page, { group }]) => page === route.page && group === 'settings'));
  const ThemeIcon = $derived({ system: Monitor, light: Sun, dark: Moon }[theme.value]);

  function search(): void {
    onNavigate?.();
    palette.open = true;
  }
</script>

<aside>
  <div class="brand"><img src="/logo.svg" alt="" width="24" height="24" />{product.title}</div>
  {#if inSettings}
    <a class="button new" href={route.chatHref} onclick={onNavigate}><ArrowLeft size={16} /> Back to chat</a>
    <nav aria-label="Settings"><PageLinks group="settings" {onNavigate} /></nav>
  {:else}
    <a class="button new" href={newChatHref} onclick={onNavigate}><Plus size={16} /> New chat</a>
    <button class="button quiet search" onclick={search}>
      <Search size={15} /> Search chats <kbd aria-hidden="true">{shortcuts[0].keys}</kbd>
    </button>
    <nav aria-label="Chats">
      <ul>
        {#each chat.threads as thread (thread.id)}
          <ThreadRow {thread} onOpen={onNavigate} />
        {/each}
      </ul>
      {#if chat.hasOlderThreads}
        <button class="button quiet small" onclick={() => chat.loadOlderThreads()}>Show older chats</button>
      {:else if chat.loaded && chat.threads.length === 0}
        <p class="muted">Your chats will appear here.</p>
      {/if}
    </nav>
  {/if}
  <div class="tools">
    <PageLinks group="work" {onNavigate} />
    <a class="button quiet nav" href={pageHref('backends')} aria-current={inSettings || undefined}>
      <Settings size={15} /> Settings
    </a>
    <CopyButton text="{location.origin}/mcp" label="Copy MCP URL" showLabel />
    <button
      class="button quiet icon"
      aria-label="Theme: {theme.value}"
      title="Theme: {theme.value}"
      onclick={() => {
        theme.cycle();
      }}
    >
      <ThemeIcon size={16} />
    </button>
  </div>
</aside>

<style>
  aside {
    display: flex;
    flex: none;
    flex-direction: column;
    width: 16.5rem;
    height: 100%;
    border-right: 1px solid var(--line);
    background: var(--surface-sunken);
  }

  .brand {
    display: flex;
    flex: none;
    align-items: center;
    gap: var(--space-2);
    height: var(--bar);
    padding-inline: var(--space-4);
    font-weight: 600;
    letter-spacing: -0.01em;
  }

  .new {
    flex: none;
    justify-content: start;
    margin: var(--space-1) var(--space-3) var(--space-2);
  }

  .search {
    flex: none;
    justify-content: start;
    margin-inline: var(--space-3);

    kbd {
      margin-left: auto;
    }
  }

  nav {
    flex: 1;
    padding: var(--space-1) var(--space-3);
    overflow-y: auto;
    font-size: var(--size-sm);
  }

  ul {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 1px;
    padding: 0;
    list-style: none;
  }

  p {
    padding: var(--space-2) var(--space-3);
  }

  .tools {
    display: flex;
    flex-wrap: wrap;
    justify-content: space-between;
    padding: var(--space-2) var(--space-3);
    border-top: 1px solid var(--line);
  }
</style>
