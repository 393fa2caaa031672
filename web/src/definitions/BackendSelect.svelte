<!-- @component Picks who answers for a specialist or a step. -->
<script lang="ts">
  import { catalog } from '../state/catalog.svelte.ts';
  import Field from '../ui/Field.svelte';

  interface Props {
    value: string;
    label: string;
    hint?: string;
    /** What it means to pick none, where that is allowed. */
    none?: string;
  }

  let { value = $bindable(), label, hint, none }: Props = $props();

  const aliases = new Map([
    ['auto', 'Auto: local if there is one'],
    ['local', 'Any local backend'],
    ['cloud', 'Any cloud backend'],
  ]);
  // The config may also name a specialist, a provider, or a backend that is gone.
  const configured = value;
  const names = $derived(
    new Set([...aliases.keys(), ...(catalog.current?.backends ?? []).map(({ id }) => id), configured]),
  );
</script>

<Field {label} {hint}>
  {#snippet children(control)}
    <select {...control} bind:value>
      {#if none}<option value="">{none}</option>{/if}
      {#each names as name (name)}{#if name}<option value={name}>{aliases.get(name) ?? name}</option>{/if}{/each}
    </select>
  {/snippet}
</Field>
