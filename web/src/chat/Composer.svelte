<script lang="ts">
  import ArrowUp from '@lucide/svelte/icons/arrow-up';
  import Square from '@lucide/svelte/icons/square';
  import { chat } from '../state/chat.svelte.ts';
  import { route } from '../state/route.svelte.ts';

  const drafts = $state<Record<string, string>>({});
  const draftKey = $derived(route.threadId ?? 'new');
  const draft = $derived(drafts[draftKey] ?? '');
  let field: HTMLTextAreaElement;

  $effect(() => {
    if (draftKey) field.focus();
  });

  async function send(): Promise<void> {
    const [key, message] = [draftKey, draft];
    if (!message.trim()) return;
    drafts[key] = '';
    // A message that was not stored comes back, ahead of anything typed since.
    if (!(await chat.send(message))) drafts[key] = message + drafts[key];
  }

  function stop(): void {
    field.focus();
    void chat.stop();
  }

  function sendOnEnter(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    void send();
  }
</script>

<div class="composer">
  <textarea
    bind:this={field}
    bind:value={() => draft, (text) => (drafts[draftKey] = text)}
    rows="1"
    dir="auto"
    aria-label="Message"
    placeholder={chat.thread?.busy ? 'Queue another message' : 'Send a message'}
    onkeydown={sendOnEnter}></textarea>
  {#if chat.thread?.busy}
    <button class="button" onclick={stop}><Square size={11} fill="currentColor" /> Stop</button>
  {/if}
  <button class="button primary icon" aria-label="Send" disabled={!draft.trim()} onclick={send}>
    <ArrowUp size={18} />
  </button>
</div>

<style>
  .composer {
    display: flex;
    align-items: end;
    gap: var(--space-2);
    padding: var(--space-3) var(--space-3) var(--space-3) var(--space-4);
    border: 1px solid var(--line-strong);
    border-radius: var(--radius-lg);
    background: var(--surface-raised);
    box-shadow: var(--shadow-low);

    &:has(textarea:focus) {
      border-color: var(--accent);
    }
  }

  textarea {
    flex: 1;
    min-width: 0;
    max-height: 40dvh;
    padding: 0.3125rem 0;
    border: none;
    outline: none;
    background: none;
    resize: none;
    field-sizing: content;

    &::placeholder {
      color: var(--text-muted);
    }
  }
</style>
