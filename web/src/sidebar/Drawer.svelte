<script lang="ts">
  import PanelLeft from '@lucide/svelte/icons/panel-left';
  import { Dialog } from 'bits-ui';
  import Sidebar from './Sidebar.svelte';

  let open = $state(false);
</script>

<Dialog.Root bind:open>
  <Dialog.Trigger class="button quiet icon" aria-label="Show chats"><PanelLeft size={18} /></Dialog.Trigger>
  <Dialog.Portal>
    <Dialog.Overlay class="scrim" />
    <Dialog.Content class="drawer" aria-label="Chats">
      <Sidebar onNavigate={() => (open = false)} />
    </Dialog.Content>
  </Dialog.Portal>
</Dialog.Root>
