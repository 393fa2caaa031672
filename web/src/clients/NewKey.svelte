<script lang="ts">
  import type { Operations, Output } from '@orchestrator/proto';
  import { Tabs } from 'bits-ui';
  import { pageHref } from '../state/route.svelte.ts';
  import PasteBlock from './PasteBlock.svelte';
  import { appNames, likelyApp, setUps } from './set-ups.ts';

  const { made }: { made: Output<Operations['create_client_key']> } = $props();

  const lanOrigin = $derived(made.lanMcpUrl && new URL(made.lanMcpUrl).origin);
  const openedOverLan = $derived(lanOrigin === location.origin);
  // The address bar knows of a forwarded port, and the gateway does not.
  const ownOrigin = $derived(openedOverLan ? new URL(made.mcpUrl).origin : location.origin);
  let elsewhere = $derived(openedOverLan);
  const origin = $derived(elsewhere && lanOrigin ? lanOrigin : ownOrigin);
</script>

<section aria-label="New key">
  <p role="status"><strong>The key for “{made.name}” is shown this once.</strong> Set the app up now.</p>
  <PasteBlock instruction="It works as an API key, and as a Bearer token." label="key" text={made.key} />
  <Tabs.Root value={likelyApp(made.name)}>
    <Tabs.List aria-label="App">
      {#each appNames as app (app)}<Tabs.Trigger class="button quiet" value={app}>{app}</Tabs.Trigger>{/each}
    </Tabs.List>
    {#each appNames as app (app)}
      <Tabs.Content value={app} aria-label={app}>
        <div class="pastes">
          {#each setUps[app](origin, made.key) as paste (paste.label)}<PasteBlock {...paste} />{/each}
        </div>
      </Tabs.Content>
    {/each}
  </Tabs.Root>
  {#if lanOrigin}
    <label class="tick">
      <input type="checkbox" bind:checked={elsewhere} />
      <span>The app is on another computer: use <code>{lanOrigin}</code></span>
    </label>
  {:else}
    <p class="muted">
      For an app on another computer, first open the network under <a href={pageHref('access')}>Access</a>.
    </p>
  {/if}
</section>

<style>
  section,
  .pastes {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-2);
  }

  section {
    padding: var(--space-4);
    border: 1px solid var(--accent);
    border-radius: var(--radius-md);
    font-size: var(--size-sm);
    overflow-wrap: anywhere;

    :global([role='tablist']) {
      display: flex;
      flex-wrap: wrap;
      margin-block: var(--space-2);
    }

    :global([role='tab']) {
      padding-inline: var(--space-2);
    }

    :global([role='tab'][aria-selected='true']) {
      background: var(--surface-selected);
      color: var(--text);
    }
  }
</style>
