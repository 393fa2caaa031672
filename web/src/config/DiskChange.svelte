<!-- @component Shows what changed on disk under unsaved edits, and lets the owner choose. -->
<script lang="ts">
  import { applyPatch, structuredPatch } from 'diff';
  import Notice from '../ui/Notice.svelte';
  import { draft } from './config-draft.svelte.ts';

  const patch = $derived(
    structuredPatch('', '', draft.base?.text ?? '', draft.theirs?.text ?? '', '', '', { context: 1 }),
  );
  const lines = $derived(
    patch.hunks.flatMap((hunk) => [
      `Line ${String(hunk.newStart)}`,
      ...hunk.lines.filter((line) => !line.startsWith('\\')),
    ]),
  );
  /** False where both have changed the same lines. */
  const merged = $derived(applyPatch(draft.text, patch));

  function keepBoth(text: string): void {
    draft.text = text;
    draft.keepMine();
  }
</script>

<Notice
  tone="warning"
  title="The file has changed on disk while you were editing."
  lines={[
    merged === false
      ? 'This change touches your edits. Choose which to keep.'
      : 'This is the change. Choose what to keep, then save.',
  ]}
/>
<!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrolling region must be reachable by keyboard) -->
<div class="output" role="region" aria-label="The change on disk" tabindex="0">
  <div>
    {#each lines as line, index (index)}
      <pre
        class={{
          added: line.startsWith('+'),
          removed: line.startsWith('-'),
          muted: line.startsWith('Line'),
        }}>{line}</pre>
    {/each}
  </div>
</div>
<div class="actions">
  {#if merged !== false}<button class="button primary" onclick={() => keepBoth(merged)}>Keep both</button>{/if}
  <button class="button" onclick={() => draft.take(draft.theirs)}>Drop my edits</button>
  <button class="button" onclick={() => draft.keepMine()}>Keep only mine</button>
</div>

<style>
  .output {
    flex-direction: column;
  }

  .added {
    background: var(--added-soft);
  }

  .removed {
    background: var(--danger-soft);
  }
</style>
