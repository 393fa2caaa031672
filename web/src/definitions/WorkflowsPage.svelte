<script lang="ts">
  import { type Definitions, modeOf, operations, stepsOf } from '@orchestrator/proto';
  import type { Snippet } from 'svelte';
  import { catalog } from '../state/catalog.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import DefinitionRow from './DefinitionRow.svelte';
  import DefinitionsPage from './DefinitionsPage.svelte';
  import WorkflowForm from './WorkflowForm.svelte';

  type Workflow = Definitions['workflows'][number];

  const { menu }: { menu: Snippet } = $props();

  const shownSteps = 12;

  function factsOf({ settings }: Workflow): string {
    const mode = modeOf(settings);
    const steps = stepsOf(settings).map(({ id, gate, needs }) => {
      const notes = [gate && 'gate', mode === 'graph' && needs.length > 0 && `after ${needs.join(', ')}`].filter(
        Boolean,
      );
      return notes.length > 0 ? `${id} (${notes.join(', ')})` : id;
    });
    const more = steps.length > shownSteps ? [`${String(steps.length - shownSteps)} more`] : [];
    return [...steps.slice(0, shownSteps), ...more].join({ sequence: ' → ', parallel: ' + ', graph: ' · ' }[mode]);
  }

  function problemOf({ id }: Workflow): string | undefined {
    const problem = catalog.current?.workflows.find((one) => one.id === id)?.problem;
    return problem && `Edit its steps: ${problem}.`;
  }
</script>

<DefinitionsPage
  title="Workflows"
  about="A workflow hands one task to several specialists, in turn or side by side. A gate makes it wait for you."
  addLabel="Add a workflow"
  {menu}
>
  {#snippet newForm({ specialists }: Definitions, onSaved: (saved: Definitions) => void, onClose: () => void)}
    <WorkflowForm {specialists} {onSaved} {onClose} />
  {/snippet}
  {#snippet rows({ workflows, specialists }: Definitions, onSaved: (saved: Definitions) => void)}
    {#each workflows as workflow (workflow.id)}
      <DefinitionRow
        kind="workflow"
        definition={workflow}
        facts={factsOf(workflow)}
        problem={problemOf(workflow)}
        remove={async () => onSaved(await session.client.call(operations.remove_workflow, { id: workflow.id }))}
      >
        {#snippet form(onClose: () => void)}<WorkflowForm {workflow} {specialists} {onSaved} {onClose} />{/snippet}
      </DefinitionRow>
    {/each}
  {/snippet}
</DefinitionsPage>
