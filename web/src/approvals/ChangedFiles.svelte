<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import { type ActionOf, type Approval, type FileChange, type FileNote, operations } from '@orchestrator/proto';
  import type { SvelteSet } from 'svelte/reactivity';
  import { session } from '../state/session.svelte.ts';
  import Diff from './Diff.svelte';

  const { approval, action, leftOut }: { approval: Approval; action: ActionOf<'changes'>; leftOut: SvelteSet<string> } =
    $props();

  const openAtFirst = 5;
  const listedAtOnce = 100;
  let listed = $state(listedAtOnce);
  const toggled = $state<Record<number, boolean>>({});
  const pending = $derived(approval.status === 'pending');

  let allOpen = $state(false);

  /** Both ends of a move go together. */
  function include(notes: (FileNote | undefined)[], wanted: boolean): void {
    for (const path of notes.flatMap((note) => [note?.path, note?.movedFrom]))
      if (path) leftOut[wanted ? 'delete' : 'add'](path);
  }

  function labelsOf({ path, before, after, mode }: FileChange, movedFrom: string | undefined): string[] {
    return [
      movedFrom && `Moved from ${movedFrom}`,
      before === null && !movedFrom && 'New',
      after === null && 'Deleted',
      mode !== null && (!movedFrom || (mode & 0o111) > 0) && `Mode ${mode.toString(8)}`,
      approval.leftOut?.includes(path) && 'Left out',
    ].filter((label) => typeof label === 'string');
  }
</script>

<ul aria-label="Files">
  {#each action.files.slice(0, listed) as file, index (file.path)}
    {const { path } = $derived(file)}
    {const note = $derived(approval.files?.[index])}
    {const open = $derived(toggled[index] ?? (!note?.movedFrom && (allOpen || (pending && index < openAtFirst))))}
    {#if !note?.movedTo}
      <li>
        <div class="head">
          {#if pending && action.files.length > 1}
            <input
              type="checkbox"
              aria-label="Include {path}"
              bind:checked={() => !leftOut.has(path), (wanted) => include([note], wanted)}
            />
          {/if}
          <button aria-expanded={open} onclick={() => (toggled[index] = !open)}>
            <ChevronRight size={14} style="rotate: {open ? 90 : 0}deg" />
            <span class={['path', { struck: pending && leftOut.has(path) }]}>{path}</span>
            {#each labelsOf(file, note?.movedFrom) as label (label)}<span class="badge">{label}</span>{/each}
            <span class="counts">
              <span class="added">+{note?.added}</span> <span class="removed">−{note?.removed}</span>
            </span>
          </button>
        </div>
        {#if note?.warning && pending}<p class="warning">{note.warning}</p>{/if}
        {#if open}<Diff
            {path}
            load={() => session.client.call(operations.get_diff, { approval_id: approval.id, path })}
          />{/if}
      </li>{/if}
  {/each}
</ul>
{#if action.files.length > openAtFirst}
  <div class="field-row">
    {#if action.files.length > listed}
      <button class="button small" onclick={() => (listed = action.files.length)}>
        List all {action.files.length.toLocaleString()} files
      </button>
    {:else if listed === listedAtOnce}
      <button class="button small" aria-pressed={allOpen} onclick={() => (allOpen = !allOpen)}>Open all diffs</button>
    {/if}
    {#if pending}
      <button class="button small" onclick={() => include(approval.files ?? [], leftOut.size > 0)}>
        {leftOut.size > 0 ? 'Tick all' : 'Untick all'}
      </button>
    {/if}
  </div>
{/if}

<style>
  ul {
    padding: 0;
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: var(--radius-md);
    list-style: none;
  }

  li + li {
    border-top: 1px solid var(--line);
  }

  .head,
  .head button {
    display: flex;
    align-items: center;
    gap: var(--space-2);
  }

  .head {
    padding-inline: var(--space-3);
    background: var(--surface-sunken);

    button {
      flex: 1;
      flex-wrap: wrap;
      min-width: 0;
      padding: var(--space-2) 0;
      border: none;
      outline-offset: -2px;
      background: none;
      text-align: left;
      cursor: pointer;
    }
  }

  .path,
  .counts {
    font: var(--size-xs) / 1.5 var(--font-code);
  }

  .path,
  .badge {
    flex: 0 1 auto;
    max-width: calc(100% - 1.5rem);
    overflow-wrap: anywhere;
  }

  .struck {
    text-decoration: line-through;
  }

  .counts {
    flex: none;
    margin-left: auto;
  }

  .added {
    color: var(--code-string);
  }

  .removed {
    color: var(--danger);
  }

  .warning {
    padding: var(--space-1) var(--space-3);
    background: var(--warning-soft);
    color: var(--warning);
  }
</style>
