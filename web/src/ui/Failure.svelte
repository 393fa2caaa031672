<script lang="ts">
  import type { Problem } from '@orchestrator/proto';
  import Notice from './Notice.svelte';
  import { forPeople } from './wording.ts';

  const { problem }: { problem: Problem | undefined } = $props();
</script>

{#if problem}<Notice tone="danger" title={forPeople(problem.error)} lines={[forPeople(problem.nextStep)]} />{/if}
