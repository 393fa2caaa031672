<script lang="ts">
  import { type Definitions, operations } from '@orchestrator/proto';
  import type { Snippet } from 'svelte';
  import { catalog } from '../state/catalog.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import DefinitionRow from './DefinitionRow.svelte';
  import DefinitionsPage from './DefinitionsPage.svelte';
  import SpecialistForm from './SpecialistForm.svelte';

  type Specialist = Definitions['specialists'][number];

  const { menu }: { menu: Snippet } = $props();

  function factsOf({ settings: { backend = 'auto', fallback, mode, tools = ['engineering'] } }: Specialist): string {
    const answers = `On ${backend}${fallback ? `, else ${fallback}` : ''}`;
    return [answers, tools.join(', ') || 'no tools', ...(mode === 'plan' ? ['read-only'] : [])].join(' · ');
  }

  /** With no backend ready at all, the page says so once. */
  function problemOf({ id }: Specialist): string | undefined {
    const state = catalog.current?.specialists.find((one) => one.id === id);
    if (!state || state.backendReady || state.fallbackReady || catalog.current?.setupHelp) return undefined;
    return `No backend is ready for ${state.backend}. Give it another, or see Backends.`;
  }
</script>

<DefinitionsPage
  title="Specialists"
  about="A specialist is a role for a model: its instructions, its tools and who answers. Name one in a chat with @, or in a workflow."
  addLabel="Add a specialist"
  {menu}
>
  {#snippet newForm({ tools }: Definitions, onSaved: (saved: Definitions) => void, onClose: () => void)}
    <SpecialistForm {tools} {onSaved} {onClose} />
  {/snippet}
  {#snippet rows({ specialists, tools }: Definitions, onSaved: (saved: Definitions) => void)}
    {#each specialists as specialist (specialist.id)}
      <DefinitionRow
        kind="specialist"
        definition={specialist}
        facts={factsOf(specialist)}
        problem={problemOf(specialist)}
        remove={async () => onSaved(await session.client.call(operations.remove_specialist, { id: specialist.id }))}
      >
        {#snippet form(onClose: () => void)}<SpecialistForm {specialist} {tools} {onSaved} {onClose} />{/snippet}
      </DefinitionRow>
    {/each}
  {/snippet}
</DefinitionsPage>
