<!-- @component A control under its label. `children` is given the attributes that tie it to the label and the hint. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    label: string;
    hint?: string | undefined;
    /** It takes a row of its own in an `EditForm`. */
    whole?: boolean;
    children: Snippet<[{ id: string; class: string; 'aria-describedby': string | undefined }]>;
  }

  const { label, hint, whole = false, children }: Props = $props();
  const id = $props.id();
</script>

<div class={{ whole }}>
  <label class="strong" for={id}>{label}</label>
  {@render children({ id, class: 'field', 'aria-describedby': hint && `${id}-hint` })}
  {#if hint}<p class="muted" id="{id}-hint">{hint}</p>{/if}
</div>

<style>
  div {
    display: grid;
    flex: 1 1 14rem;
    grid-template-columns: minmax(0, 1fr);
    align-content: start;
    gap: var(--space-1);
    min-width: 0;

    :global(textarea) {
      resize: vertical;
    }
  }

  .whole {
    flex-basis: 100%;
  }

  p {
    font-size: var(--size-xs);
    overflow-wrap: anywhere;
  }
</style>
