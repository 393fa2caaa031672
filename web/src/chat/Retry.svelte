<script lang="ts">
  import RefreshCw from '@lucide/svelte/icons/refresh-cw';
  import Shuffle from '@lucide/svelte/icons/shuffle';
  import type { Message } from '@orchestrator/proto';
  import { chat, type Choice } from '../state/chat.svelte.ts';
  import ModelMenu from './ModelMenu.svelte';

  /** `inWords` is for a reply that has failed, where this is the next step. */
  const { question, inWords }: { question: Message; inWords: boolean } = $props();

  const look = $derived(inWords ? 'button small' : 'button quiet icon small');
</script>

<button class={look} aria-label="Try again" title="Try again" onclick={() => chat.askAgain(question)}>
  {#if inWords}Try again{:else}<RefreshCw size={14} />{/if}
</button>
<ModelMenu class={look} label="Try another model" onPick={(choice: Choice) => chat.askAgain(question, { choice })}>
  {#if inWords}Try another model{:else}<Shuffle size={14} />{/if}
</ModelMenu>
