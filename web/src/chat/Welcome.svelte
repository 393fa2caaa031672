<script lang="ts">
  import Markdown from '../markdown/Markdown.svelte';
  import { catalog } from '../state/catalog.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import { newChatHref, pageHref, route } from '../state/route.svelte.ts';

  const lookAgainMs = 2000;
  const setupHelp = $derived(catalog.current?.setupHelp);
  const ready = $derived(catalog.current?.backends.filter((backend) => backend.ready) ?? []);

  $effect(() => {
    if (!setupHelp) return;
    const timer = setInterval(() => void catalog.refresh(), lookAgainMs);
    return (): void => {
      clearInterval(timer);
    };
  });
</script>

<section class="column">
  {#if route.threadId}
    {#if chat.loaded}
      <h1>This chat is gone</h1>
      <p class="muted">It was deleted, or the link is wrong.</p>
      <a class="button" href={newChatHref}>Start a new chat</a>
    {/if}
  {:else if setupHelp}
    <h1>First, a model</h1>
    <a class="button primary" href={pageHref('models')}>Get a local model</a>
    <div class="help"><Markdown text={setupHelp} /></div>
  {:else if catalog.current}
    <img src="/logo.svg" alt="" width="44" height="44" />
    <h1>What are we working on?</h1>
    <ul aria-label="Ready backends">
      {#each ready as { id, nickname, model, local } (id)}
        <li class={['badge truncate', local && 'accent']}>{nickname ?? id} · {model}</li>
      {/each}
    </ul>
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

  .help {
    max-width: min(38rem, 100%);
    padding: var(--space-5);
    border: 1px solid var(--line);
    border-radius: var(--radius-lg);
  }
</style>
