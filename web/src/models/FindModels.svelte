<script lang="ts">
  import {
    type EngineKind,
    engineTitles,
    type ModelRow,
    type Operations,
    operations,
    type Output,
  } from '@orchestrator/proto';
  import { Attempts } from '../state/attempts.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import Failure from '../ui/Failure.svelte';
  import type { LocalModels } from './local-models.svelte.ts';
  import ModelList from './ModelList.svelte';

  const { page }: { page: LocalModels } = $props();

  const typingMs = 350;
  const shownAtFirst = 8;
  const choices: EngineKind[] = ['llamacpp', 'ollama', 'vllm', 'lateinfer'];
  const attempts = new Attempts();
  let words = $state('');
  let hidesGated = $state(false);
  let showsAll = $state(false);
  let hub = $state.raw<Output<Operations['list_hub_models']>>();

  const q = $derived(words.trim().replace(/^https:\/\/huggingface\.co\/([^/]+\/[^/?#]+).*/, '$1'));
  const isFile = $derived(/^(\/|\w:\\).*\.gguf$/i.test(q));
  const catalog = $derived(page.library?.models.filter(({ downloaded }) => !downloaded) ?? []);
  const engine = $derived(page.engine ?? catalog.find(({ quantization }) => !quantization)?.engine ?? 'llamacpp');
  const matching = $derived(
    catalog.filter(
      (row) =>
        row.engine === engine &&
        q
          .toLowerCase()
          .split(/\s+/)
          .every((word) => `${row.name} ${row.hfRepo ?? ''}`.toLowerCase().includes(word)),
    ),
  );
  /** Any repository can be named outright, listed or not. */
  const named = $derived<ModelRow[]>(
    /^[\w.-]+\/[\w.-]+(:\w+)?$/.test(q)
      ? [
          {
            id: q,
            name: q,
            engine,
            format: 'gguf',
            weightsMiB: 0,
            gated: false,
            downloaded: false,
            running: false,
            dest: '',
          },
        ]
      : [],
  );
  const rows = $derived(
    [...named, ...matching, ...(hub && !hub.offline ? hub.models : [])].filter(
      (row, index, all) =>
        !(hidesGated && row.gated) &&
        all.findIndex((other) => other.id === row.id || (other.hfRepo ?? other.id) === (row.hfRepo ?? row.id)) ===
          index,
    ),
  );

  $effect(() => {
    const input = { q, engine };
    let outdated = false;
    const search = async (): Promise<void> => {
      const found = await session.client.call(operations.list_hub_models, input);
      if (!outdated) hub = found;
    };
    hub = undefined;
    const timer = q && !isFile ? setTimeout(() => void attempts.run(search), typingMs) : undefined;
    return (): void => {
      outdated = true;
      clearTimeout(timer);
    };
  });

  function pickEngine(picked: EngineKind): void {
    page.engine = picked;
    void page.refresh();
  }
</script>

<div class="field-row">
  <input
    class="field"
    type="search"
    bind:value={words}
    aria-label="Search"
    placeholder="Search Hugging Face, or give org/name or a file"
    maxlength="200"
  />
  <select class="field engine" aria-label="Engine" bind:value={() => engine, pickEngine}>
    {#each choices as choice (choice)}<option value={choice}>{engineTitles[choice]}</option>{/each}
  </select>
</div>
<label class="tick"><input type="checkbox" bind:checked={hidesGated} /> Hide gated models</label>
<Failure problem={attempts.failure} />
<ModelList label="Models to get" rows={showsAll || q ? rows : rows.slice(0, shownAtFirst)} {page} />
{#if isFile}
  <button class="button primary" onclick={() => page.act(attempts, operations.start_model, { model_id: q })}>
    Start this file
  </button>
{:else if q}
  <p class="muted small" role="status">
    {hub ? `${rows.length > 0 ? '' : 'Nothing matches. '}${hub.hint}` : 'Searching…'}
  </p>
{:else if !showsAll && rows.length > shownAtFirst}
  <button class="button" onclick={() => (showsAll = true)}>Show all {rows.length} in the catalog</button>
{/if}

<style>
  .field-row .engine {
    flex: none;
  }
</style>
