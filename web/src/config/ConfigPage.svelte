<script lang="ts">
  import { type Problem, toProblem } from '@orchestrator/proto';
  import type { Snippet } from 'svelte';
  import { Attempts } from '../state/attempts.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import { Current } from '../state/current.svelte.ts';
  import { pageHref } from '../state/route.svelte.ts';
  import ConfirmDialog from '../ui/ConfirmDialog.svelte';
  import Failure from '../ui/Failure.svelte';
  import Page from '../ui/Page.svelte';
  import { draft } from './config-draft.svelte.ts';
  import DiskChange from './DiskChange.svelte';
  import YamlEditor from './YamlEditor.svelte';

  const { menu }: { menu: Snippet } = $props();

  const typingPauseMs = 300;
  const attempts = new Attempts();
  const disk = new Current(() => draft.look());
  let editor = $state<{ goTo: (line: number) => void }>();
  let checkFailure = $state.raw<Problem>();
  let moves = $state.raw<string[]>();
  let savedText = $state<string>();

  const findings = $derived(draft.checked?.findings ?? []);
  const hasErrors = $derived(
    draft.checked?.text === draft.text && findings.some(({ severity }) => severity === 'error'),
  );
  const status = $derived.by(() => {
    if (draft.theirs) return 'Choose above what to keep.';
    if (hasErrors) return draft.dirty ? 'Mend the errors to save.' : 'The last good config stays in force.';
    if (draft.dirty) return 'Not saved yet.';
    return savedText === draft.text ? 'Saved, and in force.' : '';
  });

  $effect(() => {
    if (!draft.base || draft.text === draft.checked?.text) return undefined;
    const timer = setTimeout(() => {
      attempts.failure = undefined;
      draft.check().then(
        () => (checkFailure = undefined),
        (error: unknown) => (checkFailure = toProblem(error)),
      );
    }, typingPauseMs);
    return (): void => clearTimeout(timer);
  });

  async function save(agreed?: string[]): Promise<void> {
    if (!draft.dirty || draft.theirs || attempts.busy) return;
    await attempts.run(async () => {
      const { findings: found, keyMoves } = await draft.check();
      if (found.some(({ severity }) => severity === 'error')) return;
      if (!agreed && keyMoves.length > 0) moves = keyMoves;
      else await draft.save(agreed ?? []).then(() => (savedText = draft.base?.text));
    });
    void disk.refresh();
  }
</script>

<Page title="Config" {menu} wide>
  <Failure problem={chat.offline ?? disk.failure ?? attempts.failure ?? checkFailure} />
  {#if draft.base}
    <p class="small muted about">
      This is <code>{draft.base.path}</code>. Keys belong under <a href={pageHref('backends')}>Backends</a>.
      {#if draft.base.text.includes('HIDDEN_KEY_')}A <code>HIDDEN_KEY</code> mark stands for one that is in the file already,
        and a save keeps it.{/if}
    </p>
    {#if draft.theirs}<DiskChange />{/if}
    <YamlEditor
      bind:this={editor}
      bind:text={draft.text}
      label="The config, in YAML"
      emptyText="Nothing is set yet. Write YAML here, or add a backend first."
      {findings}
      onSave={() => void save()}
    />
    <div class="actions">
      <button
        class="button primary"
        disabled={!draft.dirty || hasErrors || draft.theirs !== undefined}
        onclick={() => save()}
      >
        Save
      </button>
      <button class="button" disabled={!draft.dirty} onclick={() => draft.take(draft.theirs ?? draft.base)}>
        Discard
      </button>
      <p class="small muted" role="status">{status}</p>
    </div>
    {#if findings.length > 0}
      <ul class="rows" aria-label="Errors and warnings">
        {#each findings as { severity, line = 1, message }, index (index)}
          <li>
            <p><span class={['badge', severity === 'error' && 'danger']}>{severity}</span> {message}</p>
            <button class="button small" onclick={() => editor?.goTo(line)}>Line {line}</button>
          </li>
        {/each}
      </ul>
    {/if}
  {:else if !disk.failure}
    <p class="small muted"><span class="pulse"></span> Reading the config…</p>
  {/if}
</Page>

<ConfirmDialog
  bind:subject={moves}
  title="Send a key to a new host?"
  consequence="This config sends {moves?.join(', and ') ?? ''}. Whoever runs that host can then use the key."
  action="Save and send"
  onConfirm={save}
/>

<style>
  .about {
    overflow-wrap: anywhere;
  }
</style>
