<script lang="ts">
  import { type Operations, operations, type Output, toProblem } from '@orchestrator/proto';

  import { getAbortSignal, tick } from 'svelte';
  import { chat } from '../state/chat.svelte.ts';
  import { route, runHref } from '../state/route.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import Modal from '../ui/Modal.svelte';
  import { type Command, commandsFor } from './commands.ts';
  import { palette } from './palette.svelte.ts';

  type Found = Output<Operations['search_runs']>;

  const typingPauseMs = 150;
  let query = $state('');
  let found = $state.raw<Found & { query: string }>();
  const wanted = $derived(query.trim());
  const current = $derived(found?.query === wanted ? found : undefined);
  const groups = $derived(
    [...commandsFor(query), ['In messages', current?.hits.map(toEntry) ?? []] as const].filter(
      ([, entries]) => entries.length > 0,
    ),
  );

  const entries = $derived(groups.flatMap(([, own]) => own));
  let position = $state(0);
  const selected = $derived(entries[position] ?? entries[0]);
  const id = $props.id();

  function onkeydown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: entries.length - 1 }[event.key];
    if (event.isComposing) return;
    if (step !== undefined) position = (position + step) % entries.length;
    else if (event.key === 'Enter' && selected) void choose(selected);
    else return;
    event.preventDefault();
  }

  $effect(() => {
    const [asked, signal] = [wanted, getAbortSignal()];
    if (asked) setTimeout(() => void search(asked, signal), typingPauseMs);
  });

  async function search(asked: string, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const answer = await session.client
      .call(operations.search_runs, { query: asked })
      .catch((error: unknown): Found => ({ hits: [], note: `Messages were not searched. ${toProblem(error).error}` }));
    if (asked === wanted) found = { ...answer, query: asked };
  }

  function toEntry({ title, excerpt, kind, threadId, runId }: Found['hits'][number]): Command {
    const run = (): void => {
      if (kind !== 'chat') location.hash = runHref(runId);
      else {
        chat.sought = { threadId, runId };
        route.open(threadId);
      }
    };
    return { label: title, detail: excerpt, run };
  }

  async function choose({ run }: Command): Promise<void> {
    palette.open = false;
    // The dialog hands the focus back first, so that what the command opens can take it.
    await tick();
    run();
  }
</script>

<Modal class="dialog palette" aria-label="Search and commands" onClose={() => (palette.open = false)}>
  <input
    bind:value={query}
    oninput={() => (position = 0)}
    {onkeydown}
    role="combobox"
    aria-label="Search and commands"
    aria-expanded={entries.length > 0}
    aria-controls={id}
    aria-activedescendant={selected && `${id}-${String(entries.indexOf(selected))}`}
    placeholder="Search chats, pages and commands"
    autocomplete="off"
    spellcheck="false"
  />
  <div {id} class="list" role="listbox" aria-label="Results" tabindex="-1" hidden={entries.length === 0}>
    {#each groups as [name, own] (name)}
      <div role="group" aria-label={name}>
        <p class="heading muted" aria-hidden="true">{name}</p>
        {#each own as entry (entry)}
          <!-- svelte-ignore a11y_click_events_have_key_events (the keys are the field's) -->
          <div
            id="{id}-{entries.indexOf(entry)}"
            class="menu-item"
            role="option"
            tabindex="-1"
            aria-selected={entry === selected}
            onpointermove={() => (position = entries.indexOf(entry))}
            onclick={() => choose(entry)}
            {@attach (option: HTMLElement) => {
              if (entry === selected) option.scrollIntoView({ block: 'nearest' });
            }}
          >
            <span class="text">
              <span class="truncate">{entry.label}</span>
              {#if entry.detail}<span class="detail muted truncate">{entry.detail}</span>{/if}
            </span>
          </div>
        {/each}
      </div>
    {/each}
  </div>
  <p class="status muted" role="status">
    {#if wanted && !current}Searching…{:else if current?.note}{current.note}{:else if groups.length === 0}Nothing was
      found. Try fewer or other words.{:else}<kbd>↑</kbd> <kbd>↓</kbd> to move, <kbd>Enter</kbd> to choose,
      <kbd>Esc</kbd> to close{/if}
  </p>
</Modal>

<style>
  :global(.dialog.palette) {
    top: 12dvh;
    grid-template-columns: minmax(0, 1fr);
    gap: 0;
    width: min(36rem, 100vw - var(--space-4));
    padding: 0;
    translate: -50% 0;
  }

  input {
    width: 100%;
    padding: var(--space-3) var(--space-4);
    border: none;
    outline: none;
    background: none;
  }

  .list {
    max-height: min(24rem, 60dvh);
    padding: var(--space-1);
    overflow-y: auto;
    border-top: 1px solid var(--line);

    [aria-selected='true'] {
      background: var(--surface-hover);
    }
  }

  .heading {
    padding: var(--space-2) var(--space-3) var(--space-1);
    font-size: var(--size-xs);
  }

  .text {
    display: grid;
    min-width: 0;
  }

  .detail,
  .status {
    font-size: var(--size-xs);
  }

  .status {
    padding: var(--space-2) var(--space-4);
  }
</style>
