<!-- @component Code that could not be fetched. A browser asks for it again only after a reload. -->
<script lang="ts">
  import Notice from './Notice.svelte';
</script>

<Notice
  tone="warning"
  title="This part could not be loaded."
  lines={['The orchestrator has stopped, or has been updated.']}
>
  <button class="button small" onclick={() => location.reload()}>Reload</button>
</Notice>
