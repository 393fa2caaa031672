<script lang="ts">
  import ChatPage from './chat/ChatPage.svelte';
  import SignIn from './SignIn.svelte';
  import { session } from './state/session.svelte.ts';

  session.signInFromAddress();
</script>

{#if session.token}
  <ChatPage />
{:else}
  <SignIn />
{/if}
