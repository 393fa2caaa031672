<script lang="ts">
  import { fitInWords, type ModelRow, operations, sizeInWords } from '@orchestrator/proto';
  import { Attempts } from '../state/attempts.svelte.ts';
  import ConfirmDialog from '../ui/ConfirmDialog.svelte';
  import Failure from '../ui/Failure.svelte';
  import type { LocalModels } from './local-models.svelte.ts';
  import ModelChoice from './ModelChoice.svelte';

  const { label, rows, page }: { label: string; rows: (ModelRow & { loadable?: boolean })[]; page: LocalModels } =
    $props();

  const attempts = new Attempts();
  let doomed = $state<ModelRow>();

  function factsOf({ downloaded, format, quantization, weightsMiB, paramsB, license, hfRepo }: ModelRow): string {
    const facts = downloaded
      ? [format === 'gguf' ? (hfRepo ?? 'GGUF') : format, quantization, sizeInWords(weightsMiB)]
      : [hfRepo, paramsB && `${String(paramsB)}B`, license];
    return facts.filter(Boolean).join(' · ');
  }

  function close(): void {
    page.opened = undefined;
    document.querySelector('main > section')?.scrollTo({ top: 0, behavior: 'smooth' });
  }
</script>

<Failure problem={attempts.failure} />
<ul class="rows" aria-label={label}>
  {#each rows as row (row.id)}
    {const key = $derived(`${label} ${row.id}`)}
    <li>
      <button
        class="opener"
        aria-expanded={page.opened === key}
        onclick={() => (page.opened = page.opened === key ? undefined : key)}
      >
        <span class="strong">{row.name}</span>
        <span class="muted">{factsOf(row)}</span>
      </button>
      {#if row.newest}<span class="badge">Newest</span>{/if}
      {#if row.gated}<span class="badge">Gated</span>{/if}
      {#if row.loadable === false}<span class="badge danger">Not for this engine</span>{/if}
      {#if row.verdict}<span
          class={['badge', row.fits ? 'accent' : row.verdict === 'too_big' && 'danger']}
          title={row.fitReason}
        >
          {fitInWords(row)}
        </span>{/if}
      {#if page.opened === key}<div class="whole">
          <ModelChoice {row} {page} onDone={close} onDelete={(chosen: ModelRow) => (doomed = chosen)} />
        </div>{/if}
    </li>
  {/each}
</ul>

<ConfirmDialog
  bind:subject={doomed}
  title="Delete these weights?"
  consequence="“{doomed?.id}” is stopped, taken out of the mix and deleted from the disk."
  action="Delete"
  onConfirm={({ id }: ModelRow) => page.act(attempts, operations.delete_local_model, { model_id: id, confirm: true })}
/>

<style>
  .opener {
    display: grid;
    padding: 0;
    border: none;
    background: none;
    text-align: left;
    cursor: pointer;

    &:hover .strong {
      color: var(--accent);
    }
  }
</style>
