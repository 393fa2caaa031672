<script lang="ts">
  import { getAbortSignal, type Snippet, untrack } from 'svelte';
  import Failure from '../ui/Failure.svelte';
  import Notice from '../ui/Notice.svelte';
  import Page from '../ui/Page.svelte';
  import Ticked from '../ui/Ticked.svelte';
  import AddedModel from './AddedModel.svelte';
  import DownloadRow from './DownloadRow.svelte';
  import EngineRow from './EngineRow.svelte';
  import FindModels from './FindModels.svelte';
  import HubToken from './HubToken.svelte';
  import { LocalModels } from './local-models.svelte.ts';
  import MemoryBars from './MemoryBars.svelte';
  import ModelList from './ModelList.svelte';

  const { menu }: { menu: Snippet } = $props();

  const page = new LocalModels();
  const downloads = $derived(page.downloads.filter(({ status }) => status !== 'done' && status !== 'cancelled'));
  const compiles = $derived(page.machine?.compiles.filter(({ phase }) => phase !== 'ready') ?? []);
  const stored = $derived(page.library?.models.filter(({ downloaded }) => downloaded) ?? []);

  $effect(() => {
    const signal = getAbortSignal();
    untrack(() => void page.follow(signal));
  });
</script>

<Page title="Local models" {menu}>
  <Failure problem={page.unreachable} />
  {#if page.machine}
    {const { hardware, instances, engines } = $derived(page.machine)}
    <MemoryBars {hardware} {instances} preview={page.preview} sticky />
    {#each hardware.notes as note (note)}<p class="muted small"><Ticked text={note} /></p>{/each}
    {#if instances.length > 0}
      <h2>In the mix</h2>
      <p class="muted small">The models that you have added. Each is loaded when a chat needs it.</p>
      <ul class="rows" aria-label="In the mix">
        {#each instances as instance (instance.backend)}<AddedModel {instance} {page} />{/each}
      </ul>
    {/if}
    {#if downloads.length + compiles.length > 0}
      <h2>Downloads</h2>
      <ul class="rows" aria-label="Downloads">
        {#each downloads as download (download.id)}<DownloadRow {download} {page} />{/each}
        {#each compiles as { model, message, percent, error } (model)}
          <li>
            <div>
              <p class="strong">{model}</p>
              {#if error}<Notice tone="danger" title={error} />{:else}<progress
                  max="100"
                  value={percent}
                  aria-label="Progress"
                ></progress>
                <p class="muted">late-infer: {message}</p>{/if}
            </div>
          </li>
        {/each}
      </ul>
    {/if}
    {#if stored.length > 0}
      <h2>On this computer</h2>
      <p class="muted small">In <code>{page.library?.modelsDir}</code></p>
      <ModelList label="On this computer" rows={stored} {page} />
    {/if}
    <h2>Get a model</h2>
    <FindModels {page} />
    <h2>Engines</h2>
    <ul class="rows" aria-label="Engines">
      {#each engines as support (support.engine)}<EngineRow {support} {page} />{/each}
    </ul>
    <h2>Hugging Face token</h2>
    <HubToken {page} />
  {:else if !page.unreachable}
    <p class="muted">Looking at this computer…</p>
  {/if}
</Page>
