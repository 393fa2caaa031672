<script lang="ts">
  import { session } from './state/session.svelte.ts';
  import Notice from './ui/Notice.svelte';

  let token = $state('');

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    session.signIn(token);
  }
</script>

<main>
  <form onsubmit={submit}>
    <img src="/logo.svg" alt="" width="44" height="44" />
    <h1>Sign in</h1>
    <p class="muted">
      Open the link that was printed when the orchestrator started, or paste the token from
      <code>.orchestrator/gui.secret</code>.
    </p>
    {#if session.refused}
      <Notice tone="danger" title="That token was not accepted." />
    {/if}
    <input
      type="password"
      aria-label="Token"
      placeholder="Token or link"
      autocomplete="off"
      required
      bind:value={token}
    />
    <button class="button primary">Sign in</button>
  </form>
</main>

<style>
  main {
    display: grid;
    place-items: center;
    min-height: 100dvh;
    padding: var(--space-5);
  }

  form {
    display: grid;
    gap: var(--space-3);
    max-width: 23rem;
  }

  h1 {
    font-size: var(--size-xl);
    font-weight: 600;
    letter-spacing: -0.02em;
  }

  input {
    padding: var(--space-2) var(--space-3);
    border: 1px solid var(--line-strong);
    border-radius: var(--radius-md);
    background: var(--surface-raised);
  }
</style>
