<script lang="ts">
  import ArrowDown from '@lucide/svelte/icons/arrow-down';
  import ArrowUp from '@lucide/svelte/icons/arrow-up';
  import X from '@lucide/svelte/icons/x';
  import Field from '../ui/Field.svelte';
  import BackendSelect from './BackendSelect.svelte';
  import type { StepDraft } from './workflow-draft.ts';

  interface Props {
    step: StepDraft;
    index: number;
    /** Every step of the workflow, this one too. */
    all: { key: number; name: string }[];
    hasNeeds: boolean;
    specialists: string[];
    onMove: (by: -1 | 1) => void;
    onRemove: () => void;
  }

  let { step = $bindable(), index, all, hasNeeds, specialists, onMove, onRemove }: Props = $props();

  const title = $derived(`Step ${String(index + 1)}`);
  const isGate = $derived(step.who.startsWith('gate '));
  const choices = $derived(new Set([...specialists, ...(isGate ? [] : [step.who.replace('specialist ', '')])]));
</script>

{#snippet tool(label: string, Icon: typeof ArrowUp, disabled: boolean, onclick: () => void)}
  <button class="button quiet small icon" type="button" aria-label={label} {disabled} {onclick}>
    <Icon size={15} />
  </button>
{/snippet}

<section role="group" aria-label={title}>
  <div class="actions head">
    <p class="strong">{title}</p>
    {@render tool('Move up', ArrowUp, index === 0, () => onMove(-1))}
    {@render tool('Move down', ArrowDown, index === all.length - 1, () => onMove(1))}
    {@render tool('Remove the step', X, all.length === 1, onRemove)}
  </div>
  <Field label="Done by">
    {#snippet children(control)}
      <select {...control} bind:value={step.who}>
        <optgroup label="Specialists">
          {#each choices as id (id)}<option value="specialist {id}">{id}</option>{/each}
        </optgroup>
        <optgroup label="Gates">
          <option value="gate approve">Gate: wait for Approve</option>
          <option value="gate record">Gate: wait for a report</option>
        </optgroup>
      </select>
    {/snippet}
  </Field>
  <Field label="Step name">
    {#snippet children(control)}<input
        {...control}
        bind:value={step.id}
        placeholder={all[index]?.name}
        spellcheck="false"
      />{/snippet}
  </Field>
  {#if !isGate}<BackendSelect label="Backend" none="The specialist's own" bind:value={step.backend} />{/if}
  <Field label="Task" whole>
    {#snippet children(control)}
      <textarea
        {...control}
        rows="1"
        bind:value={step.task}
        placeholder={isGate ? 'What to check or do' : "Optional, beside the run's task"}></textarea>
    {/snippet}
  </Field>
  {#if hasNeeds && all.length > 1}
    <div class="actions needs" role="group" aria-label="Needs">
      <span class="strong" aria-hidden="true">Needs</span>
      {#each all.filter(({ key }) => key !== step.key) as { key, name } (key)}
        <label class="tick"><input type="checkbox" value={key} bind:group={step.needs} /> {name}</label>
      {/each}
    </div>
  {/if}
</section>

<style>
  section {
    display: flex;
    flex-wrap: wrap;
    gap: var(--space-2) var(--space-3);
    padding: var(--space-2) var(--space-3) var(--space-3);
    border: 1px solid var(--line);
    border-radius: var(--radius-md);
    background: var(--surface);

    > :global(div:not(.whole, .actions)) {
      flex-basis: 10rem;
    }
  }

  .actions {
    flex-basis: 100%;
  }

  .head p {
    flex: 1;
  }

  .needs {
    column-gap: var(--space-4);
  }

  textarea {
    field-sizing: content;
  }
</style>
