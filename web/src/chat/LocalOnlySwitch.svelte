<script lang="ts">
  import Lock from '@lucide/svelte/icons/lock';
  import LockOpen from '@lucide/svelte/icons/lock-open';
  import type { Thread } from '@orchestrator/proto';
  import { chat } from '../state/chat.svelte.ts';
  import { catalog } from '../state/catalog.svelte.ts';
  import { startsLocal } from '../state/preferences.svelte.ts';
  import { route } from '../state/route.svelte.ts';
  import ConfirmDialog from '../ui/ConfirmDialog.svelte';

  let asking = $state.raw<Thread>();
  const isFixed = $derived(chat.thread?.localOnly === true);
  const on = $derived(route.threadId ? isFixed : startsLocal.value === 'on');

  const trusted = $derived(
    catalog.current?.backends.filter(({ local, trusted }) => trusted && !local).map(({ id }) => id) ?? [],
  );
  const audience = $derived(
    `local models${trusted.length > 0 ? `, and ${trusted.join(' and ')}, which you have marked trusted,` : ''}`,
  );

  function toggle(): void {
    if (!route.threadId) startsLocal.cycle();
    else if (!isFixed) asking = chat.thread;
  }
</script>

<button
  class={['button quiet', { on }]}
  role="switch"
  aria-checked={on}
  aria-disabled={isFixed}
  title={isFixed
    ? `Only ${audience} see this chat. For any other, start a new one.`
    : `Let only ${audience} see this chat`}
  onclick={toggle}
>
  {#if on}<Lock size={14} />{:else}<LockOpen size={14} />{/if}
  Local only
</button>

<ConfirmDialog
  bind:subject={asking}
  title="Keep this chat local?"
  consequence="From now on only {audience} will see it. That cannot be switched off again."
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
