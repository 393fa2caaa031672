<script lang="ts">
  import Cpu from '@lucide/svelte/icons/cpu';
  import FolderCheck from '@lucide/svelte/icons/folder-check';
  import Inbox from '@lucide/svelte/icons/inbox';
  import KeyRound from '@lucide/svelte/icons/key-round';
  import Monitor from '@lucide/svelte/icons/monitor';
  import Moon from '@lucide/svelte/icons/moon';
  import Network from '@lucide/svelte/icons/network';
  import Plus from '@lucide/svelte/icons/plus';
  import RefreshCw from '@lucide/svelte/icons/refresh-cw';
  import Sun from '@lucide/svelte/icons/sun';
  import Workflow from '@lucide/svelte/icons/workflow';
  import { product, type ThreadSummary } from '@orchestrator/proto';
  import { approvals } from '../state/approvals.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import { newChatHref, pageHref, route } from '../state/route.svelte.ts';
  import { theme } from '../state/theme.svelte.ts';
  import ConfirmDialog from '../ui/ConfirmDialog.svelte';
  import CopyButton from '../ui/CopyButton.svelte';

  import ThreadRow from './ThreadRow.svelte';

  const { onNavigate }: { onNavigate?: () => void } = $props();

  const links = [
    { page: 'runs', label: 'Runs', Icon: Workflow },
    { page: 'models', label: 'Local models', Icon: Cpu },
    { page: 'approvals', label: 'Approvals', Icon: Inbox },
    { page: 'allowlist', label: 'Allowlist', Icon: FolderCheck },
    { page: 'clients', label: 'Clients', Icon: KeyRound },
    { page: 'access', label: 'Access', Icon: Network },
    { page: 'updates', label: 'Updates', Icon: RefreshCw },
  ] as const;
  const ThemeIcon = $derived({ system: Monitor, light: Sun, dark: Moon }[theme.name]);
  let doomed = $state<ThreadSummary>();
</script>

<aside>
  <div class="brand"><img src="/logo.svg" alt="" width="24" height="24" />{product.title}</div>
  <a class="button new" href={newChatHref} onclick={onNavigate}><Plus size={16} /> New chat</a>
  <nav aria-label="Chats">
    <ul>
      {#each chat.threads as thread (thread.id)}
        <ThreadRow {thread} onOpen={onNavigate} onDelete={() => (doomed = thread)} />
      {/each}
    </ul>
    {#if chat.hasOlderThreads}
      <button class="button quiet small" onclick={() => chat.loadOlderThreads()}>Show older chats</button>
    {:else if chat.loaded && chat.threads.length === 0}
      <p class="muted">Your chats will appear here.</p>
    {/if}
  </nav>
  <div class="tools">
    {#each links as { page, label, Icon } (page)}
      <a
        class="button quiet page"
        href={pageHref(page)}
        aria-current={route.page === page ? 'page' : undefined}
        onclick={onNavigate}
      >
        <Icon size={15} />
        {label}
        {#if page === 'approvals' && approvals.pending?.length}<span class="badge accent">
            {approvals.pending.length}
          </span>{/if}
      </a>
    {/each}
    <CopyButton text="{location.origin}/mcp" label="Copy MCP URL" showLabel />
    <button
      class="button quiet icon"
      aria-label="Theme: {theme.name}"
      title="Theme: {theme.name}"
      onclick={() => {
        theme.cycle();
      }}
    >
      <ThemeIcon size={16} />
    </button>
  </div>
</aside>

<ConfirmDialog
  bind:subject={doomed}
  title="Delete this chat?"
  consequence="“{doomed?.title}” will be gone for good."
  action="Delete"
  onConfirm={({ id }: ThreadSummary) => chat.delete(id)}
/>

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

  .page {
    justify-content: start;
    width: 100%;

    &[aria-current] {
      background: var(--surface-selected);
      color: var(--text);
    }
  }

  .tools {
    display: flex;
    flex-wrap: wrap;
    justify-content: space-between;
    padding: var(--space-2) var(--space-3);
    border-top: 1px solid var(--line);
  }
</style>
