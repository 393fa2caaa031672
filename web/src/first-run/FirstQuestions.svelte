<script lang="ts">
  import { chat } from '../state/chat.svelte.ts';

  const questions = ['Why is the sky blue?', 'Write a haiku about autumn', 'Explain recursion in two sentences'];
</script>

<div class="actions" role="group" aria-label="Questions to try">
  {#each questions as question (question)}
    <button class="button" disabled={chat.attempts.busy} onclick={() => chat.send(question)}>{question}</button>
  {/each}
</div>

<style>
  div {
    justify-content: center;
    margin-top: var(--space-3);
  }
</style>
