<script lang="ts">
  import type { ThreadSummary } from '@orchestrator/proto';

  import { chat } from '../state/chat.svelte.ts';
  import { threadActions } from '../state/thread-actions.svelte.ts';
  import ConfirmDialog from '../ui/ConfirmDialog.svelte';
  import Modal from '../ui/Modal.svelte';

  let title = $derived(threadActions.renaming?.title ?? '');

  function rename(event: SubmitEvent): void {
    event.preventDefault();
    if (threadActions.renaming) void chat.update({ thread_id: threadActions.renaming.id, title });
    threadActions.renaming = undefined;
  }
</script>

{#if threadActions.renaming}<Modal
    class="dialog"
    aria-label="Rename this chat"
    onClose={() => (threadActions.renaming = undefined)}
  >
    <h2>Rename this chat</h2>
    <form class="field-row" onsubmit={rename}>
      <input
        class="field"
        bind:value={title}
        maxlength="200"
        aria-label="Title"
        onfocus={({ currentTarget }) => currentTarget.select()}
      />
      <button class="button primary" disabled={!title.trim()}>Save</button>
    </form>
  </Modal>{/if}

<ConfirmDialog
  bind:subject={threadActions.doomed}
  title="Delete this chat?"
  consequence="“{threadActions.doomed?.title}” will be gone for good."
  action="Delete"
  onConfirm={({ id }: ThreadSummary) => chat.delete(id)}
/>
