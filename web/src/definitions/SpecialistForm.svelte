<script lang="ts">
  import { type Definitions, operations } from '@orchestrator/proto';
  import { untrack } from 'svelte';
  import { session } from '../state/session.svelte.ts';
  import EditForm from '../ui/EditForm.svelte';
  import Field from '../ui/Field.svelte';
  import BackendSelect from './BackendSelect.svelte';
  import { specialistChanges, specialistDraft } from './specialist-draft.ts';

  interface Props {
    /** Absent for a new one. */
    specialist?: Definitions['specialists'][number];
    tools: string[];
    onSaved: (definitions: Definitions) => void;
    onClose: () => void;
  }

  const { specialist, tools, onSaved, onClose }: Props = $props();

  const initial = untrack(() => specialistDraft(specialist?.settings));
  const draft = $state(structuredClone(initial));
  let name = $state('');

  async function save(): Promise<void> {
    const settings = specialistChanges(initial, draft);
    if (specialist && Object.keys(settings).length === 0) return;
    onSaved(
      await session.client.call(operations.save_specialist, {
        id: specialist?.id ?? name,
        create: !specialist,
        settings,
      }),
    );
  }
</script>

<EditForm label={specialist ? `Edit ${specialist.id}` : 'New specialist'} {save} {onClose}>
  {#if !specialist}
    <Field label="Name">
      {#snippet children(control)}<input
          {...control}
          required
          bind:value={name}
          placeholder="dba"
          spellcheck="false"
        />{/snippet}
    </Field>
  {/if}
  <Field label="Description">
    {#snippet children(control)}<input {...control} bind:value={draft.description} />{/snippet}
  </Field>
  <Field label="Instructions" whole>
    {#snippet children(control)}<textarea {...control} rows="4" bind:value={draft.system}></textarea>{/snippet}
  </Field>
  <BackendSelect label="Backend" bind:value={draft.backend} />
  <BackendSelect label="Fallback" none="None" bind:value={draft.fallback} />
  <fieldset>
    <legend class="strong">Tools</legend>
    <div class="actions">
      {#each new Set([...tools, ...initial.tools]) as tool (tool)}
        <label class="tick"><input type="checkbox" value={tool} bind:group={draft.tools} /> {tool}</label>
      {/each}
    </div>
  </fieldset>
  <label class="tick">
    <input type="checkbox" bind:checked={draft.readOnly} /> It may read files, and not change them
  </label>
  <Field label="Kinds of task" hint="Such as development, review or research, with commas between.">
    {#snippet children(control)}<input {...control} bind:value={draft.taskKinds} />{/snippet}
  </Field>
  <Field label="Capabilities" hint="Words in a task that it is preferred for, such as SQL.">
    {#snippet children(control)}<input {...control} bind:value={draft.capabilities} />{/snippet}
  </Field>
  <BackendSelect
    label="Escalate to"
    hint="Takes over when a local model gets stuck."
    none="No one"
    bind:value={draft.escalateTo}
  />
  <Field label="Container image" hint="For its commands, in place of the usual one.">
    {#snippet children(control)}<input {...control} bind:value={draft.image} spellcheck="false" />{/snippet}
  </Field>
</EditForm>

<style>
  fieldset,
  legend {
    padding: 0;
    border: 0;
  }

  .actions {
    column-gap: var(--space-4);
  }
</style>
