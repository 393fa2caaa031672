<script lang="ts">
  import { toProblem } from '@orchestrator/proto';
  import Failure from '../ui/Failure.svelte';
  import type { DiffRow } from './diff-rows.ts';

  const { path, load }: { path: string; load: () => Promise<{ diff: string }> } = $props();

  const rowsAtOnce = 1000;
  const marks = { added: '+', removed: '−', kept: '', gap: '' };
  let shown = $state(rowsAtOnce);

  async function loadRows(): Promise<DiffRow[]> {
    const [{ diff }, { rowsOf }] = await Promise.all([load(), import('./diff-rows.ts')]);
    return rowsOf(diff, path);
  }
  const loading = loadRows();
</script>

{#await loading}
  <p class="muted">Loading the diff…</p>
{:then rows}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrolling region must be reachable by keyboard) -->
  <div class="diff" tabindex="0" role="group" aria-label="Diff of {path}">
    {#each rows.slice(0, shown) as { kind, line, spans }, index (index)}
      <div class={['row', kind]}>
        <span class="number">{line}</span><span class="mark">{marks[kind]}</span>
        <code>
          {#each spans as span, at (at)}<span class={span.kind}>{span.text}</span>{/each}
        </code>
      </div>
    {:else}
      <p class="muted">No lines to show.</p>
    {/each}
    {#if rows.length > shown}
      <p>
        <button class="button small" onclick={() => (shown *= 4)}>
          Show more of {rows.length.toLocaleString()} lines
        </button>
      </p>
    {/if}
  </div>
{:catch error}
  <Failure problem={toProblem(error)} />
{/await}

<style>
  p {
    padding: var(--space-2) var(--space-3);
  }

  .diff {
    max-height: 28rem;
    overflow-y: auto;
    outline-offset: -2px;
    font: var(--size-xs) / 1.6 var(--font-code);
  }

  .row {
    display: grid;
    grid-template-columns: 3rem 1.5rem minmax(0, 1fr);

    padding-right: var(--space-3);
  }

  .number,
  .mark {
    color: var(--text-muted);
    font: inherit;
    text-align: right;
    user-select: none;
  }

  .mark {
    text-align: center;
  }

  /* Lines wrap, so that nothing can hide beyond the edge. */
  .row code {
    font: inherit;
    font-variant-ligatures: none;
    padding: 0;
    background: none;
    overflow-wrap: anywhere;
    tab-size: 4;
    white-space: pre-wrap;
  }

  .added {
    background: var(--added-soft);
  }

  .removed {
    background: var(--danger-soft);
  }

  .gap {
    color: var(--text-muted);
  }
</style>
