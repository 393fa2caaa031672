<!-- @component The buttons of an approval that waits. -->
<script lang="ts">
  import { type Approval, type Decision, isRunAction } from '@orchestrator/proto';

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
  const hasModel = $derived(action.kind === 'changes' || (isRunAction(action) && action.kind !== 'gate'));
  const revisable = $derived(action.kind === 'changes' && action.revisable === true);
  const records = $derived(action.kind === 'gate' && action.records);
  const included = $derived(action.kind === 'changes' ? action.files.length - leftOut.length : 1);

  function approve(forRestOfRun: boolean): void {
    onDecide({
      decision: 'approve',
      ...(action.kind === 'gate' && { comment }),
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

{#snippet field(placeholder: string)}
  <textarea
    class="field"
    bind:value={comment}
    rows="2"
    maxlength="20000"
    aria-label="Comment"
    {placeholder}
    {@attach (element: HTMLElement) => {
      if (rejecting) element.focus();
    }}></textarea>
{/snippet}

{#if rejecting}
  <form onsubmit={reject}>
    {@render field(
      revisable
        ? 'What should be different?'
        : `Optional: what to do instead.${action.kind === 'changes' ? ' The model then starts over.' : ''}`,
    )}
    {#if revisable}<p class="muted">
        With a comment, the run keeps these changes and works on them. Without one, they are dropped.
      </p>{:else if action.kind === 'changes'}<p class="muted">
        This drops all of these changes. To amend them, send a message in the chat.
      </p>{/if}
    <div class="actions">
      <button class={['button', revisable && comment.trim() ? 'primary' : 'destructive']} disabled={busy}>
        {comment.trim() ? (revisable ? 'Send back' : 'Reject and send') : 'Reject'}
      </button>
      <button class="button quiet" type="button" onclick={() => (rejecting = false)}>Back</button>
    </div>
  </form>
{:else}
  {#if action.kind === 'gate'}
    {@render field(records ? 'What you ran, and what it printed' : 'Optional: a note for the next steps')}
  {/if}
  {#if unsandboxed}
    <label class="tick"><input type="checkbox" bind:checked={confirmed} /> Yes, run it directly on this computer</label>
  {/if}
  <div class="actions">
    <button
      class="button primary"
      disabled={busy || included === 0 || (unsandboxed && !confirmed)}
      onclick={() => approve(false)}
    >
      {records ? 'It succeeded' : 'Approve'}{leftOut.length > 0
        ? ` ${String(included)} of ${String(included + leftOut.length)}`
        : ''}
    </button>
    {#if action.kind === 'command' && !action.network}
      <button class="button" disabled={busy} onclick={() => approve(true)}>Allow this command for the whole run</button>
    {/if}
    <button class="button" disabled={busy} onclick={hasModel ? () => (rejecting = true) : reject}>
      {records ? 'It failed' : 'Reject'}{hasModel ? '…' : ''}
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
