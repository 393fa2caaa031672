<script lang="ts">
  import Modal from './Modal.svelte';
  import NotLoaded from './NotLoaded.svelte';

  const { onClose }: { onClose: () => void } = $props();
</script>

<Modal class="dialog" aria-label="Not loaded" {onClose}><NotLoaded /></Modal>
