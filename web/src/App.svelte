<script lang="ts">
  import Shell from './Shell.svelte';
  import SignIn from './SignIn.svelte';
  import { theme } from './state/preferences.svelte.ts';
  import { session } from './state/session.svelte.ts';

  session.signInFromAddress();

  $effect.pre(() => {
    document.documentElement.dataset.theme = theme.value;
  });
</script>

{#if session.token}
  <Shell />
{:else}
  <SignIn />
{/if}
