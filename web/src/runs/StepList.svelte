<!-- @component Steps in order. One at a time is open. -->
<script lang="ts">
  import type { RunStep } from '@orchestrator/proto';
  import { figuresOfSteps } from './figures.ts';
  import Status from './Status.svelte';
  import StepContent from './StepContent.svelte';

  const { runId, steps, now }: { runId: string; steps: RunStep[]; now: number } = $props();

  /** Null for none. Until the user picks, it is the step at work. */
  let picked = $state<number | null>();
  const opened = $derived(
    picked === undefined ? steps.findLast(({ status }) => status === 'running')?.position : picked,
  );
</script>

<ul class="rows" aria-label="Steps">
  {#each steps as step (step.position)}
    {const open = $derived(step.position === opened)}
    <li>
      <button aria-expanded={open} onclick={() => (picked = open ? null : step.position)}>
        <span class="strong">{step.role}</span>
        <span class="muted">
          {[step.model && `${step.model} on ${step.backend ?? ''}`, figuresOfSteps([step], now)]
            .filter(Boolean)
            .join(' · ')}
        </span>
        {#if step.outcome}<span class="outcome">{step.outcome}</span>{/if}
      </button>
      <Status status={step.status} />
      {#if open}<div class="whole"><StepContent {runId} {step} /></div>{/if}
    </li>
  {/each}
</ul>

<style>
  button {
    padding: 0;
    border: none;
    background: none;
    text-align: start;
    cursor: pointer;

    &:hover .strong {
      text-decoration: underline;
    }
  }

  .outcome {
    display: block;
    white-space: pre-line;
  }
</style>
