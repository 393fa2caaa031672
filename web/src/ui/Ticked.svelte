<!-- @component Plain text in which `backticks` mark a command, as in the services' next steps. -->
<script lang="ts">
  const { text }: { text: string } = $props();
</script>

{#each text.split('`') as part, index (index)}{#if index % 2}<code>{part}</code>{:else}{part}{/if}{/each}
