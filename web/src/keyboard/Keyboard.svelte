<!-- @component The shortcuts that work on every page. -->
<script lang="ts">
  import { chat } from '../state/chat.svelte.ts';
  import { route } from '../state/route.svelte.ts';
  import NotLoadedDialog from '../ui/NotLoadedDialog.svelte';
  import { palette } from './palette.svelte.ts';
  import { type ShortcutName, shortcutOf } from './shortcuts.ts';

  const actions: Record<ShortcutName, () => unknown> = {
    palette: () => (palette.open = !palette.open),
    newChat: () => route.open(undefined),
    previousChat: () => move(-1),
    nextChat: () => move(1),
  };

  function move(by: number): void {
    const next = chat.threads[chat.threads.findIndex(({ id }) => id === route.threadId) + by];
    if (next) route.open(next.id);
  }

  function onkeydown(event: KeyboardEvent): void {
    const name = shortcutOf(event);
    // A list box opens with Alt and an arrow.
    if (!name || (event.altKey && event.target instanceof HTMLSelectElement)) return;
    event.preventDefault();
    actions[name]();
  }
</script>

<svelte:window {onkeydown} />

{#if palette.open}
  {#await import('./Palette.svelte') then { default: Palette }}<Palette />{:catch}<NotLoadedDialog
      onClose={() => (palette.open = false)}
    />{/await}
{/if}
