<!-- @component What the user said, with the way to its other versions and to a new one. -->
<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import Pencil from '@lucide/svelte/icons/pencil';
  import type { Message } from '@orchestrator/proto';
  import { tick } from 'svelte';
  import { chat } from '../state/chat.svelte.ts';
  import CopyButton from '../ui/CopyButton.svelte';
  import SentFile from './SentFile.svelte';

  const { question, versions }: { question: Message; versions: number[] } = $props();

  const place = $derived(versions.indexOf(question.turn));
  const canEdit = $derived(chat.canAskAgain(question));
  const original = $derived(question.content);
  let edited = $derived(original);

  async function resend(): Promise<void> {
    if (edited.trim() && !chat.attempts.busy && (await chat.askAgain(question, { message: edited }))) close();
  }

  function close(): void {
    [chat.editing, edited] = [undefined, original];
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.isComposing || event.shiftKey) return;
    if (event.key === 'Enter') void resend();
    else if (event.key === 'Escape') close();
    else return;
    event.preventDefault();
  }

  async function show(turn: number | undefined): Promise<void> {
    if (turn === undefined) return;
    const pressed = document.activeElement?.ariaLabel;
    chat.show(turn);
    await tick();
    // The other version is drawn anew, and with it the button that had the focus.
    document.querySelector<HTMLElement>(`[data-turn="${String(turn)}"] [aria-label="${pressed ?? ''}"]`)?.focus();
  }
</script>

{#snippet pager(label: string, turn: number | undefined, Icon: typeof ChevronLeft)}
  <button
    class="button quiet icon small"
    aria-label={label}
    aria-disabled={turn === undefined}
    onclick={() => show(turn)}
  >
    <Icon size={15} />
  </button>
{/snippet}

<div class="asked">
  {#if question.attachments}
    <ul class="files" aria-label="Attached">
      {#each question.attachments as file (file.id)}<SentFile {file} />{/each}
    </ul>
  {/if}
  {#if canEdit && chat.editing === question.turn}
    <textarea
      class="field"
      bind:value={edited}
      dir="auto"
      aria-label="Your edit"
      {onkeydown}
      {@attach (field: HTMLElement) => field.focus()}></textarea>
    <div class="actions">
      <button class="button small" onclick={close}>Cancel</button>
      <button class="button small primary" disabled={!edited.trim()} onclick={resend}>Send again</button>
    </div>
  {:else}
    <article aria-label="You" dir="auto">{question.content}</article>
    <div class="tools muted">
      <span class="shy">
        <CopyButton text={question.content} label="Copy your words" />
        {#if canEdit}
          <button
            class="button quiet icon small"
            aria-label="Edit"
            title="Edit"
            onclick={() => (chat.editing = question.turn)}
          >
            <Pencil size={14} />
          </button>
        {/if}
      </span>
      {#if versions.length > 1}
        {@render pager('Previous version', versions[place - 1], ChevronLeft)}
        <span>{place + 1} / {versions.length}</span>
        {@render pager('Next version', versions[place + 1], ChevronRight)}
      {/if}
    </div>
  {/if}
  {#if question.deviceOutput}
    <details class="muted">
      <summary>Device output</summary>
      <!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrolling region must be reachable by keyboard) -->
      <pre tabindex="0">{question.deviceOutput}</pre>
    </details>
  {/if}
</div>

<style>
  .asked {
    display: flex;
    flex-direction: column;
    align-items: end;
    gap: var(--space-1);
    margin-bottom: calc(-1 * var(--space-4));
  }

  .files {
    justify-content: end;
    max-width: 100%;
  }

  article {
    max-width: 85%;
    padding: var(--space-2) var(--space-4);
    border-radius: var(--radius-lg);
    background: var(--surface-hover);
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }

  textarea {
    width: 100%;
    max-height: 50dvh;
    resize: none;
    field-sizing: content;
  }

  .tools,
  .shy {
    display: flex;
    align-items: center;
    font-size: var(--size-xs);
    font-variant-numeric: tabular-nums;
  }

  [aria-disabled='true'] {
    opacity: 0.4;
    cursor: default;
  }

  @media (hover: hover) {
    .asked:not(:hover) .shy:not(:focus-within) {
      opacity: 0;
    }
  }

  details {
    width: 100%;
    font-size: var(--size-xs);
  }

  summary {
    width: fit-content;
    margin-left: auto;
    cursor: pointer;
  }

  pre {
    max-height: 16rem;
    padding: var(--space-3);
    overflow: auto;
    border-radius: var(--radius-md);
    background: var(--surface-sunken);
    font-family: var(--font-code);
  }
</style>
