<script lang="ts">
  import PanelLeft from '@lucide/svelte/icons/panel-left';
  import { approvals } from '../state/approvals.svelte.ts';
  import Modal from '../ui/Modal.svelte';
  import Sidebar from './Sidebar.svelte';

  let open = $state(false);
  const close = (): void => void (open = false);
</script>

<button class="button quiet icon" aria-label="Show the sidebar" aria-haspopup="dialog" onclick={() => (open = true)}>
  <PanelLeft size={18} />
  {#if approvals.pending?.length}<span class="badge accent" title="Waiting for Approve">
      {approvals.pending.length}
    </span>{/if}
</button>

{#if open}<Modal class="drawer" aria-label="Sidebar" onClose={close}><Sidebar onNavigate={close} /></Modal>{/if}

<style>
  button {
    position: relative;
  }

  .badge {
    position: absolute;
    top: calc(-1 * var(--space-1));
    left: 50%;
  }
</style>
