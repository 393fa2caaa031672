<!-- @component One app: its versions, the release's notes, and how far its update has come. -->
<script lang="ts">
  import { afterDownload, appTitles, type Update } from '@orchestrator/proto';
  import Markdown from '../markdown/Markdown.svelte';
  import DownloadRow from '../models/DownloadRow.svelte';
  import CopyButton from '../ui/CopyButton.svelte';
  import Failure from '../ui/Failure.svelte';
  import Ticked from '../ui/Ticked.svelte';
  import type { Updates } from './updates.svelte.ts';

  const { update, page }: { update: Update; page: Updates } = $props();

  const { app, current, latest, notes, file, command, problem } = $derived(update);
  const download = $derived(page.downloadOf(update));
</script>

<section aria-label={appTitles[app]}>
  <h2>
    {appTitles[app]}
    {#if file ?? command}
      <span class="badge accent">{current ? 'Update available' : 'Available'}</span>
    {:else if latest && !problem}
      <span class="badge">Up to date</span>
    {/if}
  </h2>
  <p class="muted">
    Installed: {current ?? 'unknown'} · Latest: {latest ?? (page.checked ? 'unknown' : 'not checked')}
  </p>
  <Failure {problem} />
  {#if command}
    <p>This copy is updated from a terminal:</p>
    <div class="command"><code>{command}</code><CopyButton text={command} label="Copy the command" /></div>
  {/if}
  {#if download?.status === 'done'}
    <p role="status"><Ticked text={afterDownload(app, download)} /></p>
  {:else if download}
    <ul class="rows"><DownloadRow {download} {page} title={file?.name ?? appTitles[app]} /></ul>
  {/if}
  {#if notes}
    <details open={Boolean(file ?? command)}>
      <summary class="muted">Release notes</summary>
      <Markdown text={notes} />
    </details>
  {/if}
</section>

<style>
  section {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-2);
    padding: var(--space-4);
    border: 1px solid var(--line);
    border-radius: var(--radius-md);
    font-size: var(--size-sm);
    overflow-wrap: anywhere;
  }

  h2,
  .command {
    display: flex;
    align-items: center;
    gap: var(--space-2);
  }

  h2 {
    font-size: var(--size-md);
    font-weight: 600;
  }

  summary {
    margin-bottom: var(--space-2);
    cursor: pointer;
  }
</style>
