<script lang="ts">
  import { type BackendDetails, type ChangedBackend, operations } from '@orchestrator/proto';
  import type { Snippet } from 'svelte';
  import BrokenConfig from '../config/BrokenConfig.svelte';
  import { Attempts } from '../state/attempts.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import { Current } from '../state/current.svelte.ts';
  import { pageHref } from '../state/route.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import ConfirmDialog from '../ui/ConfirmDialog.svelte';
  import Failure from '../ui/Failure.svelte';
  import Notice from '../ui/Notice.svelte';
  import Page from '../ui/Page.svelte';
  import AddBackend from './AddBackend.svelte';
  import BackendRow from './BackendRow.svelte';
  import CloudKey from './CloudKey.svelte';

  const { menu }: { menu: Snippet } = $props();

  /** Nothing tells us when someone starts or stops a server. */
  const lookAgainMs = 5000;
  const attempts = new Attempts();
  const backends = new Current(() => session.client.call(operations.list_backends, {}));
  const access = new Current(() => session.client.call(operations.get_access, {}));
  let adding = $state(false);
  let removing = $state.raw<BackendDetails>();
  let news = $state('');
  let note = $state<string>();

  $effect(() => {
    const timer = setInterval(() => document.hidden || void backends.refresh(), lookAgainMs);
    return (): void => clearInterval(timer);
  });

  function changed(backend: ChangedBackend, verb: string): void {
    [news, note] = [`${verb} ${backend.id}.`, backend.note];
    void backends.refresh();
  }

  function reload(): Promise<boolean> {
    news = '';
    return attempts.run(async () => {
      backends.value = await session.client.call(operations.reload_env, {});
      news = 'The config and the keys were read again.';
    });
  }

  function remove({ id }: BackendDetails): Promise<boolean> {
    return attempts.run(async () => {
      await session.client.call(operations.remove_backend, { id });
      [news, note] = [`Removed ${id}.`, undefined];
    });
  }
</script>

<Page title="Backends" {menu}>
  <p class="muted">A backend is a model that can answer: on this computer, on another of yours, or in a cloud.</p>
  <div class="actions">
    <button class={['button', !adding && 'primary']} aria-expanded={adding} onclick={() => (adding = !adding)}>
      Add a backend
    </button>
    <button class="button" onclick={reload} title="Read .env and secrets.env again">Reload env</button>
    <p class="small muted" role="status">{news}</p>
  </div>
  <Failure problem={chat.offline ?? attempts.failure ?? backends.failure} />
  <BrokenConfig />
  {#if note}<Notice tone="warning" title="Discovery has ended." lines={[note]} />{/if}
  {#if adding}<AddBackend
      onAdded={(backend: ChangedBackend) => changed(backend, 'Added')}
      onClose={() => (adding = false)}
    />{/if}
  {#if backends.value}
    <ul class="rows" aria-label="Backends">
      {#each backends.value as backend (backend.id)}
        <BackendRow
          {backend}
          onSaved={(saved: ChangedBackend) => changed(saved, 'Saved')}
          onTested={() => void backends.refresh()}
          onRemove={() => (removing = backend)}
        />
      {:else}
        <li>
          <p class="muted">
            There are no backends yet. Paste a cloud's key here, add a server of your own above, or
            <a href={pageHref('models')}>download a local model</a>.
          </p>
          {#if !adding}<div class="whole"><CloudKey onReady={(id: string) => (news = `Added ${id}.`)} /></div>{/if}
        </li>
      {/each}
    </ul>
  {:else if !backends.failure}
    <p class="small muted"><span class="pulse"></span> Checking the backends…</p>
  {/if}
  {#if access.value}
    <p class="small muted">
      The orchestrator listens on {access.value.lanOrigin
        ? `this computer and at ${access.value.lanOrigin}`
        : 'this computer only'}.
      <a href={pageHref('access')}>Change that under Access</a>.
    </p>
  {/if}
</Page>

<ConfirmDialog
  bind:subject={removing}
  title="Remove {removing?.id ?? ''}?"
  consequence="It leaves the config, with its logo and any key that was saved for it alone. A provider's usual key, such as GROQ_API_KEY, stays. So do its chats."
  action="Remove"
  onConfirm={remove}
/>
