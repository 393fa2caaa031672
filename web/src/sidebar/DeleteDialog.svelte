<script lang="ts">
  import type { ThreadSummary } from '@orchestrator/proto';
  import { AlertDialog } from 'bits-ui';
  import { chat } from '../state/chat.svelte.ts';

  /** The dialog is open while there is a thread to ask about. */
  let { thread = $bindable() }: { thread: ThreadSummary | undefined } = $props();

  function confirm(): void {
    if (thread) void chat.delete(thread.id);
    thread = undefined;
  }
</script>

<AlertDialog.Root bind:open={() => thread !== undefined, () => (thread = undefined)}>
  <AlertDialog.Portal>
    <AlertDialog.Overlay class="scrim" />
    <AlertDialog.Content class="dialog">
      <AlertDialog.Title level={2}><span class="title">Delete this chat?</span></AlertDialog.Title>
      <AlertDialog.Description class="muted">“{thread?.title}” will be gone for good.</AlertDialog.Description>
      <div class="actions">
        <AlertDialog.Cancel class="button">Cancel</AlertDialog.Cancel>
        <AlertDialog.Action class="button destructive" onclick={confirm}>Delete</AlertDialog.Action>
      </div>
    </AlertDialog.Content>
  </AlertDialog.Portal>
</AlertDialog.Root>

<style>
  .title {
    font-size: var(--size-lg);
    font-weight: 600;
  }

  .actions {
    display: flex;
    justify-content: end;
    gap: var(--space-2);
    margin-top: var(--space-2);
  }
</style>
