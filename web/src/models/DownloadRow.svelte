<script lang="ts">
  import { type Download, operations, progressInWords } from '@orchestrator/proto';
  import { Attempts } from '../state/attempts.svelte.ts';
  import Failure from '../ui/Failure.svelte';
  import Notice from '../ui/Notice.svelte';
  import type { LocalModels } from './local-models.svelte.ts';

  interface Props {
    download: Download;
    page: Pick<LocalModels, 'act'>;
    title?: string;
  }

  const { download, page, title = download.modelId }: Props = $props();

  const attempts = new Attempts();
  const { id, status } = $derived(download);
  const control = (verb: 'pause' | 'resume' | 'cancel'): Promise<boolean> =>
    page.act(attempts, operations.control_download, { id, verb });
</script>

<li aria-label="Download of {title}">
  <div>
    <p class="strong">{title}</p>
    <progress max="100" value={download.percent} aria-label="Progress"></progress>
    <p class="muted">{progressInWords(download)}</p>
  </div>
  <div class="actions">
    {#if status === 'paused' || status === 'error'}
      <button class="button small" onclick={() => control('resume')}>
        {status === 'error' ? 'Try again' : 'Resume'}
      </button>
    {:else}
      <button class="button small" onclick={() => control('pause')}>Pause</button>
    {/if}
    <button class="button quiet small" onclick={() => control('cancel')}>Cancel</button>
  </div>
  {#if attempts.failure}
    <div class="whole"><Failure problem={attempts.failure} /></div>
  {:else if download.error}
    <div class="whole"><Notice tone="danger" title={download.error} lines={[download.nextStep]} /></div>
  {/if}
</li>
