<!-- @component A specialist or a workflow in its list, with the form that edits it. -->
<script lang="ts">
  import type { Definitions } from '@orchestrator/proto';
  import type { Snippet } from 'svelte';
  import { Attempts } from '../state/attempts.svelte.ts';
  import { newRunHref } from '../state/route.svelte.ts';
  import ConfirmDialog from '../ui/ConfirmDialog.svelte';
  import Failure from '../ui/Failure.svelte';

  interface Props {
    kind: 'specialist' | 'workflow';
    definition: Definitions['specialists' | 'workflows'][number];
    facts: string;
    /** Why it cannot run, and what to do. */
    problem: string | undefined;
    remove: () => Promise<unknown>;
    form: Snippet<[close: () => void]>;
  }

  const { kind, definition, facts, problem, remove, form }: Props = $props();

  const attempts = new Attempts();
  let editing = $state(false);
  let removing = $state<object>();
  const { id, origin, settings } = $derived(definition);
  const verb = $derived(origin === 'own' ? 'Remove' : 'Reset');
</script>

<li aria-label={id}>
  <div>
    <p class="actions">
      <span class="strong">{id}</span>
      {#if origin !== 'own'}<span class="badge">{origin === 'changed' ? 'Built in, changed' : 'Built in'}</span>{/if}
      {#if problem}<span class="badge danger">Cannot run</span>{/if}
    </p>
    {#if settings.description}<p>{settings.description}</p>{/if}
    <p class="muted">{facts}</p>
    {#if problem}<p>{problem}</p>{/if}
  </div>
  <div class="actions">
    <a class="button small" href={newRunHref(kind, id)} aria-label="Run {id}">Run</a>
    <button class="button small" aria-expanded={editing} onclick={() => (editing = !editing)}>Edit</button>
    {#if origin !== 'built-in'}<button class="button small" onclick={() => (removing = {})}>{verb}</button>{/if}
  </div>
  {#if attempts.failure}<div class="whole"><Failure problem={attempts.failure} /></div>{/if}
  {#if editing}{@render form(() => (editing = false))}{/if}
</li>

<ConfirmDialog
  bind:subject={removing}
  title="{verb} {id}?"
  consequence={origin === 'own'
    ? 'It leaves the config. Its past runs stay.'
    : 'Your changes leave the config, and it is as it came.'}
  action={verb}
  onConfirm={() => ((editing = false), attempts.run(remove))}
/>
