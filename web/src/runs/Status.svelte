<script lang="ts">
  import type { Run, RunStep, RunTask } from '@orchestrator/proto';

  const { status }: { status: (Run | RunStep | RunTask)['status'] } = $props();

  const word = $derived(status === 'error' ? 'failed' : status);
</script>

<span class={['badge', word, { accent: word === 'finished', danger: word === 'failed' }]}>
  {#if status === 'running'}<span class="pulse"></span>{/if}
  {word}
</span>

<style>
  .waiting {
    background: var(--warning-soft);
    color: var(--warning);
  }
</style>
