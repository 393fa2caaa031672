<!-- @component From a cloud's key to a backend that is ready, with one button. -->
<script lang="ts">
  import { backendPresets, operations, type PresetName, presetNames, providerOfKey } from '@orchestrator/proto';
  import { Attempts } from '../state/attempts.svelte.ts';
  import { catalog } from '../state/catalog.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import Failure from '../ui/Failure.svelte';
  import Notice from '../ui/Notice.svelte';

  const { onReady }: { onReady: (id: string) => void } = $props();

  const clouds = presetNames.filter((name) => backendPresets[name].group === 'cloud');
  const attempts = new Attempts();
  let preset = $state<PresetName>('openai');
  let key = $state('');
  let notReady = $state<string>();
  const { label, keyPage } = $derived(backendPresets[preset]);

  function connect(event: SubmitEvent): void {
    event.preventDefault();
    // A ready backend may take this form off the screen before the call returns.
    const tell = onReady;
    notReady = undefined;
    void attempts.run(async () => {
      const { id, ready, reason } = await session.client.call(operations.add_backend, { preset, key });
      key = '';
      await catalog.refresh();
      if (ready) tell(id);
      else notReady = reason;
    });
  }
</script>

<form onsubmit={connect} aria-label="Cloud key">
  <div class="actions">
    <select class="field" bind:value={preset} aria-label="Provider">
      {#each clouds as name (name)}<option value={name}>{backendPresets[name].label}</option>{/each}
    </select>
    <input
      class="field"
      type="password"
      autocomplete="off"
      bind:value={key}
      oninput={() => (preset = providerOfKey(key) ?? preset)}
      aria-label="API key"
      placeholder="API key"
    />
    <button class="button primary" disabled={!key.trim() || attempts.busy}>Connect</button>
  </div>
  <p class="small muted" role="status">
    {#if attempts.busy}
      Asking {label} for its models…
    {:else}
      The key is saved on this computer, and sent only to {label}.
      <a href={keyPage} target="_blank" rel="noreferrer">Get a key</a>
    {/if}
  </p>
  <Failure problem={attempts.failure} />
  {#if notReady}<Notice
      tone="warning"
      title="The key is saved, but the backend is not ready."
      lines={[notReady]}
    />{/if}
</form>

<style>
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-2);
    text-align: start;
  }

  .field {
    font-size: var(--size-sm);
  }

  input {
    flex: 1 1 8rem;
  }
</style>
