<script lang="ts">
  import { catalog } from '../state/catalog.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import { newChatHref, route } from '../state/route.svelte.ts';

  const ready = $derived(catalog.current?.backends.filter((backend) => backend.ready) ?? []);
  const isNew = $derived(chat.loaded && chat.threads.length === 0);
  const needsSetUp = $derived(ready.length === 0 || (isNew && ready.every(({ discovered }) => discovered)));
</script>

<section class="column">
  {#if route.threadId}
    {#if chat.loaded}
      <h1>This chat is gone</h1>
      <p class="muted">It was deleted, or the link is wrong.</p>
      <a class="button" href={newChatHref}>Start a new chat</a>
    {/if}
  {:else if catalog.current && needsSetUp}
    {#await import('../first-run/FirstRun.svelte') then { default: FirstRun }}<FirstRun />{/await}
  {:else if catalog.current}
    <img src="/logo.svg" alt="" width="44" height="44" />
    <h1>What are we working on?</h1>
    <ul aria-label="Ready backends">
      {#each ready as { id, nickname, model, local } (id)}
        <li class={['badge truncate', local && 'accent']}>{nickname ?? id} · {model}</li>
      {/each}
    </ul>
    {#if isNew}
      {#await import('../first-run/FirstQuestions.svelte') then { default: FirstQuestions }}<FirstQuestions />{/await}
    {/if}
  {/if}
</section>

<style>
  section {
    display: flex;
    flex-direction: column;
    align-items: center;
    justify-content: safe center;
    gap: var(--space-3);
    padding-block: var(--space-5);
    overflow-y: auto;
  }

  h1 {
    font-size: var(--size-xl);
    font-weight: 600;
    letter-spacing: -0.02em;
    text-align: center;
  }

  ul {
    display: flex;
    flex-wrap: wrap;
    justify-content: center;
    gap: var(--space-2);
    max-width: 100%;
    padding: 0;
    list-style: none;
  }

  li {
    max-width: 100%;
  }
</style>
