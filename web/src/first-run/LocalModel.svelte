<!-- @component This computer, and the one model that is offered for it. -->
<script lang="ts">
  import { engineTitles, operations, sizeInWords } from '@orchestrator/proto';
  import EngineLog from '../models/EngineLog.svelte';
  import type { LocalModels } from '../models/local-models.svelte.ts';
  import { Attempts } from '../state/attempts.svelte.ts';
  import { pageHref } from '../state/route.svelte.ts';
  import Card from '../ui/Card.svelte';
  import Failure from '../ui/Failure.svelte';
  import Notice from '../ui/Notice.svelte';
  import Ticked from '../ui/Ticked.svelte';
  import { currentStart, firstModel } from './choose.ts';
  import StartProgress from './StartProgress.svelte';

  const { page, primary }: { page: LocalModels; primary: boolean } = $props();

  const attempts = new Attempts();
  let showsLog = $state(false);
  const model = $derived(page.library && firstModel(page.library));
  const support = $derived(page.machine?.engines.find(({ engine }) => engine === model?.engine));
  const start = $derived(currentStart(page.machine?.instances ?? []));
</script>

<Card title="Run a model on this computer">
  {#snippet aside()}<a href={pageHref('models')}>Choose another model</a>{/snippet}
  <Failure problem={page.unreachable} />
  {#if page.machine}
    {const { gpus, ramMiB, cpuCount, notes } = $derived(page.machine.hardware)}
    <div class="actions" role="group" aria-label="Hardware">
      {#each gpus as { index, name, vramMiB } (index)}
        <span class="badge accent">{name} · {sizeInWords(vramMiB)}</span>
      {/each}
      <span class="badge">{sizeInWords(ramMiB)} of RAM</span>
      <span class="badge">{cpuCount} CPU {cpuCount === 1 ? 'core' : 'cores'}</span>
    </div>
    {#each notes as note (note)}<p class="muted"><Ticked text={note} /></p>{/each}
    {#if start && start.phase !== 'error'}
      <StartProgress {start} {page} />
    {:else if model}
      <ul class="rows">
        <li aria-label="Recommended model">
          <div>
            <p><span class="strong">{model.name}</span> <span class="badge accent">Fits</span></p>
            <p class="muted">
              {#if model.downloaded}Already downloaded.{:else}A download of about {sizeInWords(model.downloadMiB ?? 0)} from
                Hugging Face.{/if}
              It takes {sizeInWords(model.vramNeededMiB ?? 0)} of memory on {engineTitles[model.engine]}.
              {#if support && (support.fetches ?? !support.usable)}<Ticked text={support.note} />{/if}
            </p>
          </div>
          <button
            class={['button', { primary }]}
            disabled={attempts.busy || !support?.usable}
            onclick={() => page.act(attempts, operations.start_model, { model_id: model.id, engine: model.engine })}
          >
            {model.downloaded ? 'Start' : 'Download and start'}
          </button>
        </li>
      </ul>
      {#if attempts.busy}
        <p role="status"><span class="pulse"></span> Looking up its files…</p>
      {:else if attempts.failure}
        <Failure problem={attempts.failure} />
      {:else if start}
        <Notice tone="danger" title="{start.model} did not start." lines={[start.error, start.nextStep]} />
        <details bind:open={showsLog}>
          <summary class="muted">The engine's log</summary>
          {#if showsLog}<EngineLog backend={start.backend} />{/if}
        </details>
      {/if}
    {:else}
      <p>No model in the catalog fits the memory that is free. Close other programs, or use a cloud model.</p>
    {/if}
  {:else if !page.unreachable}
    <p class="muted" role="status">Looking at this computer…</p>
  {/if}
</Card>

<style>
  .badge {
    max-width: 100%;
  }

  summary {
    cursor: pointer;
  }
</style>
