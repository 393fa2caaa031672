<script lang="ts">
  import type { ClientKey } from '@orchestrator/proto';
  import type { Snippet } from 'svelte';
  import ConfirmDialog from '../ui/ConfirmDialog.svelte';
  import { dateAndTime } from '../ui/dates.ts';
  import Failure from '../ui/Failure.svelte';
  import Page from '../ui/Page.svelte';
  import { ClientKeys } from './client-keys.svelte.ts';
  import NewKey from './NewKey.svelte';

  const { menu }: { menu: Snippet } = $props();

  const keys = new ClientKeys();
  let name = $state('');
  let doomed = $state<ClientKey>();

  void keys.refresh();

  async function create(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (await keys.create(name)) name = '';
  }
</script>

<svelte:window onfocus={() => keys.refresh()} />

<Page title="Clients" {menu}>
  <p class="muted">
    Give each app a key of its own, and never your sign-in token. With a key, an app can chat over MCP and the OpenAI
    API, and sees only its own chats.
  </p>
  <form class="field-row" onsubmit={create}>
    <input
      class="field"
      bind:value={name}
      aria-label="Name of the app"
      placeholder="Name of the app, such as Late"
      maxlength="64"
    />
    <button class="button primary" disabled={!name.trim()}>Make a key</button>
  </form>
  <Failure problem={keys.attempts.failure} />
  {#if keys.made}{#key keys.made.id}<NewKey made={keys.made} />{/key}{/if}
  {#if keys.all?.length}
    <ul class="rows" aria-label="Keys">
      {#each keys.all as key (key.id)}
        <li>
          <div>
            <p class="strong">{key.name}</p>
            <p class="muted">
              {key.lastUsedAt ? `Last used ${dateAndTime.format(key.lastUsedAt)}` : 'Never used'}
              {#if key.tokens}· {key.tokens.toLocaleString()} tokens in 30 days{/if}
            </p>
          </div>
          <label class="tick">
            <input type="checkbox" bind:checked={() => key.asksItself, (asks) => void keys.mark(key, asks)} /> Asks me itself
          </label>
          <button class="button small" aria-label="Revoke {key.name}" onclick={() => (doomed = key)}>Revoke</button>
        </li>
      {/each}
    </ul>
    <p class="muted small">
      An app that asks you itself can grant any folder, and approve its own changes and commands.
    </p>
  {:else if keys.all}
    <p class="muted">
      There are no keys yet. Make one to get what to paste into Late, Claude Code, Cursor or an OpenAI client.
    </p>
  {/if}
</Page>

<ConfirmDialog
  bind:subject={doomed}
  title="Revoke this key?"
  consequence="“{doomed?.name}” will be refused from now on. Its chats stay."
  action="Revoke"
  onConfirm={(key: ClientKey) => keys.revoke(key)}
/>
