<script lang="ts">
  import { operations } from '@orchestrator/proto';
  import AddedModel from '../models/AddedModel.svelte';
  import type { LocalModels } from '../models/local-models.svelte.ts';
  import MemoryBars from '../models/MemoryBars.svelte';
  import { Polled } from '../state/polled.svelte.ts';
  import { pageHref } from '../state/route.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import Card from '../ui/Card.svelte';
  import Unanswered from './Unanswered.svelte';

  const machine = new Polled(() => session.client.call(operations.list_engines, {}), 2000);
  const page: Pick<LocalModels, 'act'> = {
    act: (attempts, operation, input) =>
      attempts.run(() => session.client.call(operation, input).finally(() => machine.refresh())),
  };
</script>

<Card title="Engines and memory">
  {#if machine.value}
    {const { hardware, instances } = $derived(machine.value)}
    <MemoryBars {hardware} {instances} />
    {#if instances.length > 0}
      <ul class="rows">
        {#each instances as instance (instance.backend)}<AddedModel {instance} {page} />{/each}
      </ul>
    {:else}
      <p class="muted">The orchestrator runs no model of its own yet. <a href={pageHref('models')}>Get one</a>.</p>
    {/if}
  {:else}
    <Unanswered failure={machine.failure} waitingFor="Looking at this computer…" />
  {/if}
</Card>
