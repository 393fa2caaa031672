<!-- @component A form that opens in place. It takes the focus, and gives it back when it closes. -->
<script lang="ts">
  import { type Snippet, untrack } from 'svelte';
  import { Attempts } from '../state/attempts.svelte.ts';
  import Failure from './Failure.svelte';

  interface Props {
    label: string;
    action?: string;
    busyText?: string;
    /** A selector for the field to begin with. */
    first?: string | undefined;
    save: () => Promise<unknown>;
    onClose: () => void;
    children: Snippet;
    /** Buttons beside Save and Cancel. */
    more?: Snippet;
  }

  const {
    label,
    action = 'Save',
    busyText = 'Saving…',
    first = '.field',
    save,
    onClose,
    children,
    more,
  }: Props = $props();
  const attempts = new Attempts();

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (!attempts.busy && (await attempts.run(save))) onClose();
  }

  function onkeydown({ key, isComposing, target }: KeyboardEvent): void {
    // A text area may hold more than one would want to type again.
    if (
      key === 'Escape' &&
      !isComposing &&
      target instanceof HTMLInputElement &&
      !target.form?.querySelector('textarea')
    )
      onClose();
  }

  function holdFocus(form: HTMLFormElement): () => void {
    const opener = document.activeElement;
    form.querySelector<HTMLElement>(untrack(() => first))?.focus();
    return () => {
      if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
    };
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_element_interactions (Escape, from any of its fields) -->
<form class="whole" aria-label={label} onsubmit={submit} {onkeydown} {@attach holdFocus}>
  <div class="fields">{@render children()}</div>
  <Failure problem={attempts.failure} />
  <div class="actions">
    <button class="button primary">{attempts.busy ? busyText : action}</button>
    <button class="button" type="button" onclick={onClose}>Cancel</button>
    {#if more}<div class="actions more">{@render more()}</div>{/if}
  </div>
</form>

<style>
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-4);
    margin-top: var(--space-2);
    padding: var(--space-4);
    border: 1px solid var(--line);
    border-radius: var(--radius-md);
    background: var(--surface-sunken);
    font-size: var(--size-sm);
  }

  .fields {
    display: flex;
    flex-wrap: wrap;
    gap: var(--space-3) var(--space-4);

    > :global(:not(div)) {
      flex: 1 1 100%;
      min-width: 0;
    }
  }

  .more {
    margin-left: auto;
  }
</style>
