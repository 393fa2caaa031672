<!-- @component Whether the model that would answer is in memory, if the orchestrator runs it. -->
<script lang="ts">
  import { operations } from '@orchestrator/proto';
  import { catalog } from '../state/catalog.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import { pageHref } from '../state/route.svelte.ts';
  import { session } from '../state/session.svelte.ts';

  const ours = $derived(catalog.current?.backends.filter(({ onDemand }) => onDemand) ?? []);
  const backend = $derived(
    ours.find(({ id }) => id === chat.choice.pin) ??
      (['auto', 'single', 'debate'].includes(chat.choice.pin)
        ? (ours.find(({ id }) => id === chat.thread?.lastBackend) ?? ours.find(({ running }) => running) ?? ours[0])
        : undefined),
  );
  let changing = $state(false);

  async function toggle(backend_id: string, running: boolean | undefined): Promise<void> {
    changing = true;
    await chat.attempts.run(() =>
      running
        ? session.client.call(operations.stop_model, { backend_id })
        : session.client.call(operations.start_model, { model_id: backend_id, wait: true }),
    );
    await catalog.refresh();
    changing = false;
  }
</script>

{#if backend}
  {const { id, running } = $derived(backend)}
  {const nickname = $derived(backend.nickname ?? id)}
  <a
    class={['badge truncate', running && 'accent']}
    href={pageHref('models')}
    title="{nickname}: its memory and its log"
  >
    {#if id !== chat.choice.pin}{nickname}:{/if}
    {running ? 'loaded' : 'not loaded'}
  </a>
  <button
    class="button quiet small"
    disabled={changing}
    aria-label="{running ? 'Unload' : 'Load'} {nickname}"
    onclick={() => toggle(id, running)}
  >
    {changing ? 'Wait…' : running ? 'Unload' : 'Load'}
  </button>
{/if}

<style>
  a {
    flex: 0 1 auto;
    text-decoration: none;
  }

  @media (width < 40rem) {
    a,
    button {
      display: none;
    }
  }
</style>
