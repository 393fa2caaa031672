<!-- @component Open for as long as it is drawn. The browser keeps the focus inside, and hands it back. -->
<script lang="ts">
  import type { HTMLDialogAttributes } from 'svelte/elements';

  const { onClose, children, ...attributes }: HTMLDialogAttributes & { onClose: () => void } = $props();

  function show(dialog: HTMLDialogElement): () => void {
    const opener = document.activeElement as HTMLElement | null;
    dialog.showModal();
    // It does not hand it back from a dialog that is removed.
    return (): void => {
      dialog.close();
      if (document.activeElement === document.body) opener?.focus({ preventScroll: true });
    };
  }

  function closeOnBackdrop({
    target,
    currentTarget,
    clientX: x,
    clientY: y,
  }: MouseEvent & { currentTarget: HTMLElement }): void {
    const { left, right, top, bottom } = currentTarget.getBoundingClientRect();
    if (target === currentTarget && (x < left || x > right || y < top || y > bottom)) onClose();
  }
</script>

<dialog {...attributes} oncancel={onClose} onpointerdown={closeOnBackdrop} {@attach show}>
  {@render children?.()}
</dialog>

<style>
  dialog {
    color: inherit;

    &::backdrop {
      background: var(--scrim);
    }
  }
</style>
