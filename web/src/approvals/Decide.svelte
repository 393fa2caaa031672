<!-- @component The buttons of an approval that waits. -->
<script lang="ts">
  import type { Approval, Decision } from '@orchestrator/proto';

  interface Props {
    approval: Approval;
    leftOut: string[];
    busy: boolean;
    onDecide: (decision: Partial<Decision> & Pick<Decision, 'decision'>) => void;
  }

  const { approval, leftOut, busy, onDecide }: Props = $props();

  let rejecting = $state(false);
  let comment = $state('');
  let confirmed = $state(false);

  const { action } = $derived(approval);
  const unsandboxed = $derived(action.kind === 'command' && action.sandbox.kind === 'none');
  const hasModel = $derived(['changes', 'command', 'pull_request'].includes(action.kind));
  const included = $derived(action.kind === 'changes' ? action.files.length - leftOut.length : 1);

  function approve(forRestOfRun: boolean): void {
    onDecide({
      decision: 'approve',
      leave_out: leftOut,
      confirm_unsandboxed: confirmed,
      for_rest_of_run: forRestOfRun,
    });
  }

  function reject(event: Event): void {
    event.preventDefault();
    onDecide({ decision: 'reject', comment });
  }
</script>

{#if rejecting}
  <form onsubmit={reject}>
    <textarea
      class="field"
      bind:value={comment}
      rows="2"
      maxlength="20000"
      aria-label="Comment"
      placeholder="Optional: what to do instead. The model then starts over."
      {@attach (field: HTMLElement) => field.focus()}></textarea>
    {#if action.kind === 'changes'}<p class="muted">
        This drops all of these changes. To amend them, send a message in the chat.
      </p>{/if}
    <div class="actions">
      <button class="button destructive" disabled={busy}>{comment.trim() ? 'Reject and send' : 'Reject'}</button>
      <button class="button quiet" type="button" onclick={() => (rejecting = false)}>Back</button>
    </div>
  </form>
{:else}
  {#if unsandboxed}
    <label class="tick"><input type="checkbox" bind:checked={confirmed} /> Yes, run it directly on this computer</label>
  {/if}
  <div class="actions">
    <button
      class="button primary"
      disabled={busy || included === 0 || (unsandboxed && !confirmed)}
      onclick={() => approve(false)}
    >
      Approve{leftOut.length > 0 ? ` ${String(included)} of ${String(included + leftOut.length)}` : ''}
    </button>
    {#if action.kind === 'command' && !action.network}
      <button class="button" disabled={busy} onclick={() => approve(true)}>Allow this command for the whole run</button>
    {/if}
    <button class="button" disabled={busy} onclick={hasModel ? () => (rejecting = true) : reject}>
      Reject{hasModel ? '…' : ''}
    </button>
  </div>
{/if}

<style>
  form {
    display: grid;
    gap: var(--space-2);
  }

  textarea {
    resize: vertical;
  }
</style>
