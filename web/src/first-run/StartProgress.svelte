<script lang="ts">
  import { engineTitles, type Instance, operations, progressInWords } from '@orchestrator/proto';
  import type { LocalModels } from '../models/local-models.svelte.ts';
  import { Attempts } from '../state/attempts.svelte.ts';
  import Failure from '../ui/Failure.svelte';

  const { start, page }: { start: Instance; page: LocalModels } = $props();

  const attempts = new Attempts();
  const downloads = $derived(
    start.downloadIds?.flatMap((id) => page.downloads.find((one) => one.id === id) ?? []) ?? [],
  );
  const paused = $derived(downloads.filter(({ status }) => status === 'paused'));

  /** The start goes first, or it would report the end of its downloads as a failure. */
  async function cancel(): Promise<void> {
    const unfinished = downloads.filter(({ status }) => status !== 'done');
    if (await page.act(attempts, operations.stop_model, { backend_id: start.backend }))
      await control(unfinished, 'cancel');
  }

  async function control(some: typeof downloads, verb: 'resume' | 'cancel'): Promise<void> {
    for (const { id } of some) await page.act(attempts, operations.control_download, { id, verb });
  }
</script>

<ul class="rows">
  <li aria-label="Start of {start.model}">
    <p class="strong" role="status">{downloads.length > 0 ? 'Downloading' : 'Starting'} {start.model}</p>
    {#if paused.length > 0}<button class="button small" onclick={() => control(paused, 'resume')}>Resume</button>{/if}
    <button class="button small" disabled={attempts.busy} onclick={cancel}>Cancel</button>
    {#each downloads as download (download.id)}
      {const what = $derived(download.modelId.startsWith('engine:') ? engineTitles[start.engine] : 'The model')}
      <label class="whole">
        {what} <span class="muted">· {progressInWords(download)}</span>
        <progress max="100" value={download.percent}></progress>
      </label>
    {:else}
      <label class="whole">{start.detail} <progress></progress></label>
    {/each}
    <p class="whole muted">This goes on if you leave the page.</p>
  </li>
</ul>
<Failure problem={attempts.failure} />
