<script lang="ts">
  import PanelLeft from '@lucide/svelte/icons/panel-left';
  import Modal from '../ui/Modal.svelte';
  import Sidebar from './Sidebar.svelte';

  let open = $state(false);
  const close = (): void => void (open = false);
</script>

<button class="button quiet icon" aria-label="Show the sidebar" aria-haspopup="dialog" onclick={() => (open = true)}>
  <PanelLeft size={18} />
</button>

{#if open}<Modal class="drawer" aria-label="Sidebar" onClose={close}><Sidebar onNavigate={close} /></Modal>{/if}
