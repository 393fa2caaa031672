<script lang="ts">
  import type { Run } from '@orchestrator/proto';
  import Status from './Status.svelte';

  const { run }: { run: Run } = $props();
</script>

<Status status={run.status} />
{#if run.approvalRequired && run.status !== 'waiting'}<span class="badge">waits for Approve</span>{/if}
{#if run.discarded}<span class="badge danger">changes dropped</span>{/if}
{#if run.startedBy}<span class="badge">from {run.startedBy}</span>{/if}
{#if run.localOnly}<span class="badge accent">local only</span>{/if}
