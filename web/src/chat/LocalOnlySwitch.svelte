<script lang="ts">
  import Lock from '@lucide/svelte/icons/lock';
  import LockOpen from '@lucide/svelte/icons/lock-open';
  import type { Thread } from '@orchestrator/proto';
  import { chat } from '../state/chat.svelte.ts';
  import ConfirmDialog from '../ui/ConfirmDialog.svelte';

  let asking = $state.raw<Thread>();
  const isFixed = $derived(chat.thread?.localOnly === true);
  const on = $derived(chat.thread?.localOnly ?? chat.startsLocal);

  function toggle(): void {
    if (!chat.thread) chat.startsLocal = !on;
    else if (!isFixed) asking = chat.thread;
  }
</script>

<button
  class={['button quiet', { on }]}
  role="switch"
  aria-checked={on}
  aria-disabled={isFixed}
  title={isFixed
    ? 'Only local models see this chat. For a cloud model, start a new one.'
    : 'Let only local models see this chat'}
  onclick={toggle}
>
  {#if on}<Lock size={14} />{:else}<LockOpen size={14} />{/if}
  Local only
</button>

<ConfirmDialog
  bind:subject={asking}
  title="Keep this chat local?"
  consequence="From now on only local models will see it. That cannot be switched off again."
  action="Keep it local"
  tone="primary"
  onConfirm={({ id }: Thread) => chat.update({ thread_id: id, local_only: true })}
/>

<style>
  .button.on {
    background: var(--accent-soft);
    color: var(--accent);
  }

  [aria-disabled='true'] {
    cursor: default;
  }
</style>
