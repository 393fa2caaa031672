<!-- @component The settings of a model that is about to be started, with what they would cost in memory. -->
<script lang="ts">
  import {
    type EngineKind,
    engineTitles,
    type ModelRow,
    type Operations,
    operations,
    type Output,
    sizeInWords,
  } from '@orchestrator/proto';
  import { onDestroy } from 'svelte';
  import { Attempts } from '../state/attempts.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import Failure from '../ui/Failure.svelte';
  import type { LocalModels } from './local-models.svelte.ts';

  const {
    row,
    page,
    onDone,
    onDelete,
  }: { row: ModelRow; page: LocalModels; onDone: () => void; onDelete: (row: ModelRow) => void } = $props();

  const settleMs = 80;
  const judging = new Attempts();
  const acting = new Attempts();
  let fit = $state.raw<Output<Operations['fit_model']>>();
  let variant = $state<string>();
  let context = $state<number>();

  const engine = $derived<EngineKind>(row.engine);
  const model_id = $derived(variant ?? row.id);
  /** With its quantisation, so that what is started is what was judged. */
  const shownId = $derived(fit?.model.format === 'gguf' ? fit.model.id : model_id);
  const addedContext = $derived(
    page.machine?.instances.find(({ backend }) => backend === row.backendId)?.contextTokens,
  );
  const hasToken = $derived(page.library?.hfTokenSet);
  const unloads = $derived(fit?.unloads.filter((backend) => backend !== row.backendId) ?? []);
  const support = $derived(page.machine?.engines.find((candidate) => candidate.engine === engine));
  /** The powers of two, and their halfway points, up to what it was trained on. */
  const stops = $derived([
    ...Array.from({ length: 26 }, (_, step) => 2 ** (10 + (step >> 1)) * (step % 2 ? 1.5 : 1)).filter(
      (tokens) => tokens < (fit?.trainedContext ?? 0),
    ),
    fit?.trainedContext ?? 0,
  ]);
  const tokens = $derived(context ?? fit?.contextTokens ?? 0);

  $effect(() => {
    const input = { model_id, engine, context_tokens: context ?? addedContext };
    // A token that has just been saved may open a gated model.
    if (hasToken) judging.failure = undefined;
    let outdated = false;
    const judge = async (): Promise<void> => {
      const judged = await session.client.call(operations.fit_model, input);
      if (!outdated) page.preview = fit = judged;
    };
    const timer = setTimeout(() => void judging.run(judge), settleMs);
    return (): void => {
      outdated = true;
      clearTimeout(timer);
    };
  });
  onDestroy(() => (page.preview = undefined));

  async function start(): Promise<void> {
    if (
      await page.act(acting, operations.start_model, {
        model_id: shownId,
        engine,
        context_tokens: tokens,
      })
    )
      onDone();
  }

  async function download(): Promise<void> {
    const begun =
      engine === 'lateinfer'
        ? page.act(acting, operations.pull_late_infer, { model: row.hfRepo ?? row.id })
        : page.act(acting, operations.download_local_model, {
            model_id: shownId,
            format: fit?.model.format,
          });
    if (await begun) onDone();
  }
</script>

<div class="choice">
  {#if fit}
    {#if fit.variants.length > 1}
      <label>
        Quantisation
        <select
          class="field"
          value={fit.variants.find(({ quantization }) => quantization === fit?.model.quantization)?.id}
          onchange={({ currentTarget }) => (variant = currentTarget.value)}
        >
          {#each fit.variants as { id, quantization, name, weightsMiB } (id)}
            <option value={id}>
              {quantization ?? name} · {sizeInWords(weightsMiB)}{quantization === fit.bestQuantization
                ? ' · recommended'
                : ''}
            </option>
          {/each}
        </select>
      </label>
    {/if}
    <label>
      Context
      <input
        type="range"
        max={stops.length - 1}
        aria-valuetext="{tokens} tokens"
        bind:value={() => stops.findLastIndex((stop) => stop <= tokens), (index) => (context = stops[index])}
      />
      <span class="tokens">{tokens.toLocaleString()} tokens</span>
    </label>
    <p role="status">
      {fit.reason}
      {#if unloads.length > 0}It would unload {unloads.join(', ')}.{/if}
    </p>
    <p class="muted">
      Weights {sizeInWords(fit.weightsMiB)} · KV cache {sizeInWords(fit.kvMiB)} · buffers {sizeInWords(fit.buffersMiB)}.
      {#if support && (support.fetches ?? !support.usable)}{support.note}{/if}
      {#if fit.model.gated && !fit.model.downloaded}
        It is gated: <a href="https://huggingface.co/{fit.model.hfRepo}" target="_blank" rel="noreferrer">
          accept its licence
        </a>, and save a token below.
      {/if}
    </p>
  {:else if !judging.failure}
    <p class="muted">Reading its metadata…</p>
  {/if}
  <Failure problem={acting.failure ?? judging.failure} />
  <div class="actions">
    {#if engine !== 'lateinfer'}
      <button
        class="button primary"
        disabled={!fit || acting.busy || fit.verdict === 'too_big' || !support?.usable}
        onclick={start}
      >
        {fit?.model.downloaded ? (row.running ? 'Restart' : 'Start') : 'Download and start'} on {engineTitles[engine]}
      </button>
    {/if}
    {#if fit && (engine === 'lateinfer' || !fit.model.downloaded)}
      <button class="button" disabled={acting.busy} onclick={download}>
        {engine === 'lateinfer' ? 'Download and compile' : 'Download only'}
      </button>
    {/if}
    {#if row.downloaded && fit?.model.quantization === (fit ? row.quantization : undefined)}<button
        class="button quiet"
        onclick={() => onDelete(row)}
      >
        Delete weights
      </button>{/if}
  </div>
</div>

<style>
  .choice {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-2);
    padding: var(--space-3);
    border-radius: var(--radius-md);
    background: var(--surface-sunken);
  }

  label {
    display: flex;
    align-items: center;
    gap: var(--space-3);
  }

  input {
    flex: 1;
    min-width: 0;
    accent-color: var(--accent);
  }

  .tokens {
    min-width: 7rem;
    font-variant-numeric: tabular-nums;
    text-align: right;
  }
</style>
