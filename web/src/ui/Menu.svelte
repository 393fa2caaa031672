<!-- @component A button with a menu. The menu is made, and its code fetched, only when it is opened. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { ClassValue } from 'svelte/elements';
  import type { MenuItem } from './menu-item.ts';
  import NotLoadedDialog from './NotLoadedDialog.svelte';

  interface Props {
    class: ClassValue;
    label: string;
    items: () => MenuItem[];
    onOpen?: () => void;
    children: Snippet;
  }

  const { class: look, label, items, onOpen, children }: Props = $props();

  let anchor = $state<HTMLButtonElement>();
  let open = $state(false);
  const loadPanel = (): Promise<typeof import('./MenuPanel.svelte')> => import('./MenuPanel.svelte');

  function toggle(): void {
    open = !open;
    if (open) onOpen?.();
  }

  function close(): void {
    open = false;
    anchor?.focus({ preventScroll: true });
  }
</script>

<button
  bind:this={anchor}
  class={look}
  aria-label={label}
  title={label}
  aria-haspopup="menu"
  aria-expanded={open}
  onclick={toggle}
>
  {@render children()}
</button>

{#if open && anchor}
  {#await loadPanel() then { default: Panel }}<Panel
      {anchor}
      {label}
      items={items()}
      onClose={close}
    />{:catch}<NotLoadedDialog onClose={close} />{/await}
{/if}
