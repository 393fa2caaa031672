<script lang="ts">
  import { type Definitions, limits, operations } from '@orchestrator/proto';
  import { tick, untrack } from 'svelte';
  import { session } from '../state/session.svelte.ts';
  import EditForm from '../ui/EditForm.svelte';
  import Field from '../ui/Field.svelte';
  import StepFields from './StepFields.svelte';
  import { nextStep, stepNames, workflowDraft, workflowSettings } from './workflow-draft.ts';

  interface Props {
    /** Absent for a new one. */
    workflow?: Definitions['workflows'][number];
    specialists: Definitions['specialists'];
    onSaved: (definitions: Definitions) => void;
    onClose: () => void;
  }

  const { workflow, specialists, onSaved, onClose }: Props = $props();

  const draft = $state(untrack(() => workflowDraft(workflow?.settings)));
  let name = $state('');
  let addButton = $state<HTMLButtonElement>();
  const all = $derived.by(() => {
    const names = stepNames(draft);
    return draft.steps.map(({ key }, index) => ({ key, name: names[index] ?? '' }));
  });

  async function move(from: number, by: number): Promise<void> {
    const pressed = document.activeElement as HTMLElement;
    draft.steps.splice(from + by, 0, ...draft.steps.splice(from, 1));
    // An element loses the focus when it is moved, and at either end of the list this button is disabled.
    await tick();
    (pressed.matches(':disabled') ? pressed.closest('section')?.querySelector('select') : pressed)?.focus();
  }

  function remove(index: number): void {
    const [gone] = draft.steps.splice(index, 1);
    for (const step of draft.steps) step.needs = step.needs.filter((key) => key !== gone?.key);
    addButton?.focus();
  }

  async function save(): Promise<void> {
    const settings = workflowSettings(draft);
    onSaved(
      await session.client.call(operations.save_workflow, { id: workflow?.id ?? name, create: !workflow, settings }),
    );
  }
</script>

<EditForm label={workflow ? `Edit ${workflow.id}` : 'New workflow'} {save} {onClose}>
  {#if !workflow}
    <Field label="Name">
      {#snippet children(control)}<input
          {...control}
          required
          bind:value={name}
          placeholder="release"
          spellcheck="false"
        />{/snippet}
    </Field>
  {/if}
  <Field label="Description">
    {#snippet children(control)}<input {...control} required bind:value={draft.description} />{/snippet}
  </Field>
  <Field label="Order" whole>
    {#snippet children(control)}
      <select {...control} bind:value={draft.mode}>
        <option value="sequence">One after another</option>
        <option value="parallel">All at once</option>
        <option value="graph">Each after the steps that it needs</option>
      </select>
    {/snippet}
  </Field>
  {#each draft.steps as step, index (step.key)}
    <StepFields
      bind:step={() => step, (changed: typeof step) => (draft.steps[index] = changed)}
      {index}
      {all}
      hasNeeds={draft.mode === 'graph'}
      specialists={specialists.map(({ id }) => id)}
      onMove={(by: number) => void move(index, by)}
      onRemove={() => remove(index)}
    />
  {/each}
  <p>
    <button
      class="button small"
      type="button"
      bind:this={addButton}
      disabled={draft.steps.length >= limits.stepsPerWorkflow}
      onclick={() => draft.steps.push(nextStep(draft))}
    >
      Add a step
    </button>
  </p>
</EditForm>
