<!-- @component Every way to a first model, on one screen. It gives way to the chat when a backend has been added. -->
<script lang="ts">
  import { product } from '@orchestrator/proto';
  import { getAbortSignal, onDestroy, untrack } from 'svelte';
  import CloudKey from '../backends/CloudKey.svelte';
  import { LocalModels } from '../models/local-models.svelte.ts';
  import { catalog } from '../state/catalog.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import { Polled } from '../state/polled.svelte.ts';
  import Card from '../ui/Card.svelte';
  import { currentStart } from './choose.ts';
  import FoundServers from './FoundServers.svelte';
  import LocalModel from './LocalModel.svelte';

  const page = new LocalModels();
  const backends = $derived(catalog.current?.backends ?? []);
  const anyReady = $derived(backends.some(({ ready }) => ready));

  // A server that the user starts sends no event.
  new Polled(() => catalog.refresh(), 2000);

  $effect(() => {
    const signal = getAbortSignal();
    untrack(() => void page.follow(signal));
  });

  $effect(() => {
    const start = currentStart(page.machine?.instances ?? []);
    chat.awaitsModel = !anyReady && start !== undefined && start.phase !== 'error';
    return (): void => {
      chat.awaitsModel = false;
    };
  });

  // The focus would otherwise go with the button that was pressed.
  onDestroy(() => document.querySelector<HTMLElement>('main > footer textarea')?.focus());
</script>

<div class="first-run">
  <div>
    <h1>{chat.threads.length > 0 ? 'No model is ready' : `Welcome to ${product.title}`}</h1>
    <p class="muted">
      {anyReady
        ? 'A model is ready, so ask away. You can also add another.'
        : 'First, a model. Any one of these will do.'}
    </p>
  </div>
  {#if backends.length > 0}<FoundServers {backends} />{/if}
  <LocalModel {page} primary={!anyReady} />
  <Card title="Use a cloud model"><CloudKey onReady={(pin: string) => chat.pick({ pin })} /></Card>
  {#if backends.length === 0}<FoundServers {backends} />{/if}
</div>

<style>
  .first-run {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-3);
    width: 100%;
    /* From the top, so that nothing moves as a card grows. */
    margin-bottom: auto;
  }

  h1 {
    font-size: var(--size-xl);
    font-weight: 600;
    letter-spacing: -0.02em;
    line-height: 1.3;
  }
</style>
