<script lang="ts">
  import ArrowUp from '@lucide/svelte/icons/arrow-up';
  import Paperclip from '@lucide/svelte/icons/paperclip';
  import Square from '@lucide/svelte/icons/square';
  import { untrack } from 'svelte';
  import { catalog } from '../state/catalog.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import { type Draft, drafts } from '../state/drafts.svelte.ts';
  import { route } from '../state/route.svelte.ts';
  import DraftFile from './DraftFile.svelte';
  import LocalOnlySwitch from './LocalOnlySwitch.svelte';
  import { toUpload, withFiles } from './uploads.ts';

  const longPaste = 4000;

  const key = $derived(route.threadId ?? 'new');
  const draft = $derived(drafts.of(key));
  const isEmpty = $derived(!draft.text.trim() && draft.files.length === 0);
  let field: HTMLTextAreaElement;
  let picker: HTMLInputElement;
  /** The draft that was sent before there was a model to answer it. Any change to it takes that back. */
  let held = $state.raw<Draft>();

  $effect(() => {
    void drafts.load(key);
  });
  $effect(() => {
    if (key && chat.editing === undefined) field.focus();
  });

  $effect(() => {
    if (held === undefined || chat.awaitsModel) return;
    const isDue = held === draft && catalog.current?.backends.some(({ ready }) => ready);
    held = undefined;
    if (isDue) untrack(() => void send());
  });

  async function send(): Promise<void> {
    if (isEmpty) return;
    if (chat.awaitsModel) {
      held = draft;
      return;
    }
    const [at, { text, files }] = [key, draft];
    drafts.clear(at);
    const message = text.trim() ? text : files.map(({ name }) => name).join(', ');
    if (await chat.send(message, { attachments: () => Promise.all(files.map(toUpload)) })) return;
    // A message that was not stored comes back, ahead of anything typed since.
    const since = drafts.of(at);
    drafts.change(at, { text: text + since.text, files: [...files, ...since.files] });
  }

  function attach(added: File[]): Promise<boolean> {
    const at = key;
    return chat.attempts.run(async () => drafts.change(at, { files: await withFiles(drafts.of(at).files, added) }));
  }

  function detach(file: File): void {
    drafts.change(key, { files: draft.files.filter((other) => other !== file) });
    chat.attempts.failure = undefined;
    field.focus();
  }

  function onpaste(event: ClipboardEvent): void {
    const text = event.clipboardData?.getData('text/plain') ?? '';
    // A spreadsheet's cells come as text and as a picture of them.
    const files =
      text.length >= longPaste
        ? [new File([text], 'Pasted text.txt', { type: 'text/plain' })]
        : text
          ? []
          : [...(event.clipboardData?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    void attach(files);
  }

  function onDrag(event: DragEvent): void {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    if (event.type === 'drop') void attach([...event.dataTransfer.files]);
  }

  function stop(): void {
    field.focus();
    void chat.stop();
  }

  function onkeydown(event: KeyboardEvent): void {
    // Safari ends composition before the Enter that confirms it, and marks that by its key code alone.
    // eslint-disable-next-line @typescript-eslint/no-deprecated
    if (event.isComposing || event.keyCode === 229 || event.shiftKey || event.altKey) return;
    if (event.key === 'Enter') void send();
    else if (event.key === 'Escape' && chat.thread?.busy) stop();
    else if (event.key === 'ArrowUp' && !draft.text) chat.editing = chat.conversation.at(-1)?.turn;
    else return;
    event.preventDefault();
  }
</script>

<svelte:window ondragover={onDrag} ondrop={onDrag} />

<div class="composer">
  {#if draft.files.length > 0}
    <ul class="files" aria-label="Attachments">
      {#each draft.files as file (file)}
        <DraftFile {file} onRemove={() => detach(file)} />
      {/each}
    </ul>
  {/if}
  <textarea
    bind:this={field}
    bind:value={() => draft.text, (text) => drafts.change(key, { text })}
    rows="1"
    dir="auto"
    aria-label="Message"
    placeholder={chat.thread?.busy ? 'Queue another message' : 'Send a message'}
    {onkeydown}
    {onpaste}></textarea>
  <div class="tools">
    <input
      bind:this={picker}
      type="file"
      multiple
      hidden
      onchange={() => attach([...(picker.files ?? [])]).then(() => (picker.value = ''))}
    />
    <button
      class="button quiet icon"
      aria-label="Attach files"
      title="Attach text files or images"
      onclick={() => picker.click()}
    >
      <Paperclip size={16} />
    </button>
    <LocalOnlySwitch />
    <span class="gap muted small" aria-live="polite">{held === draft ? 'Sends when the model is ready' : ''}</span>
    {#if chat.thread?.busy}
      <button class="button" onclick={stop}><Square size={11} fill="currentColor" /> Stop</button>
    {/if}
    <button class="button primary icon" aria-label="Send" disabled={isEmpty} onclick={send}>
      <ArrowUp size={18} />
    </button>
  </div>
</div>

<style>
  .composer {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-1);
    padding: var(--space-2);
    border: 1px solid var(--line-strong);
    border-radius: var(--radius-lg);
    background: var(--surface-raised);
    box-shadow: var(--shadow-low);

    &:has(textarea:focus) {
      border-color: var(--accent);
    }
  }

  .files {
    max-height: 8rem;
    padding: var(--space-1);
    overflow-y: auto;
  }

  textarea {
    max-height: 40dvh;
    padding: var(--space-1) var(--space-2);
    border: none;
    outline: none;
    background: none;
    resize: none;
    field-sizing: content;

    &::placeholder {
      color: var(--text-muted);
    }
  }

  .tools {
    display: flex;
    gap: var(--space-1);
  }

  .gap {
    flex: 1;
    align-self: center;
    text-align: end;
  }
</style>
