<script lang="ts">
  import Ellipsis from '@lucide/svelte/icons/ellipsis';
  import type { ThreadSummary } from '@orchestrator/proto';
  import { threadActions } from '../state/thread-actions.svelte.ts';
  import Menu from '../ui/Menu.svelte';

  const { thread, small = false }: { thread: ThreadSummary; small?: boolean } = $props();
</script>

<Menu
  class={['button quiet icon', { small }]}
  label={small ? `Actions for ${thread.title}` : 'Chat actions'}
  items={() => threadActions.on(thread)}
>
  <Ellipsis size={16} />
</Menu>
