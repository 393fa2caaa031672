<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import { catalog } from '../state/catalog.svelte.ts';
  import { chat, type Choice } from '../state/chat.svelte.ts';
  import ModelMenu from './ModelMenu.svelte';
  import { chosenAmong, optionsFor } from './picker-options.ts';

  const label = $derived(
    chosenAmong(optionsFor(catalog.current, chat.choice, undefined), chat.choice)?.label ?? chat.choice.pin,
  );
</script>

<ModelMenu class="button quiet shrinks" label="Backend: {label}" onPick={(choice: Choice) => chat.pick(choice)}>
  <span class="truncate">{label}</span>
  <ChevronDown size={15} />
</ModelMenu>

<style>
  span {
    color: var(--text);
    font-size: var(--size-md);
    font-weight: 550;
  }
</style>
