<script lang="ts">
  import type { Snippet } from 'svelte';
  import { catalog } from '../state/catalog.svelte.ts';
  import { chat, type Choice } from '../state/chat.svelte.ts';
  import type { MenuItem } from '../ui/menu-item.ts';
  import Menu from '../ui/Menu.svelte';
  import { chosenAmong, optionsFor } from './picker-options.ts';

  const {
    onPick,
    ...button
  }: { class: string; label: string; onPick: (choice: Choice) => unknown; children: Snippet } = $props();

  /** The remote backend whose other models are listed. A cloud may have hundreds. */
  let expanded = $state<string>();

  function items(): MenuItem[] {
    const options = optionsFor(catalog.current, chat.choice, expanded);
    const current = chosenAmong(options, chat.choice);
    return options.map((option): MenuItem => {
      const { pin, model, label, detail, badge: text, disabled, expands } = option;
      if (expands) return { label, unfolds: true, run: () => (expanded = expanded === pin ? undefined : pin) };
      const badge = text && { text, accent: text === 'Local' };
      return { label, detail, badge, disabled, checked: option === current, run: () => onPick({ pin, model }) };
    });
  }

  function onOpen(): void {
    expanded = undefined;
    void catalog.refresh();
  }
</script>

<Menu {...button} {items} {onOpen} />
