<!-- @component Stands in for an answer that has not come. -->
<script lang="ts">
  import type { Problem } from '@orchestrator/proto';
  import Failure from '../ui/Failure.svelte';

  const { failure, waitingFor }: { failure: Problem | undefined; waitingFor: string } = $props();
</script>

{#if failure?.code === 'unavailable'}
  <!-- The card of services says what to do, once. -->
  <p class="muted">{failure.error} This fills in when it is back.</p>
{:else if failure}
  <Failure problem={failure} />
{:else}
  <p class="muted" role="status">{waitingFor}</p>
{/if}
