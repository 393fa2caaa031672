<script lang="ts">
  import { operations } from '@orchestrator/proto';
  import { session } from '../state/session.svelte.ts';

  const { backend }: { backend: string } = $props();

  let log = $state<string>();

  async function read(): Promise<void> {
    log =
      (await session.client.call(operations.engine_logs, { backend_id: backend }).catch(() => undefined))?.log ?? log;
  }

  $effect(() => {
    void read();
    const poll = setInterval(() => void read(), 1000);
    return (): void => {
      clearInterval(poll);
    };
  });
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrolling region must be reachable by keyboard) -->
<div class="output" tabindex="0" role="log" aria-live="off" aria-label="Log of {backend}">
  <pre>{log === '' ? 'There is no log.' : log}</pre>
</div>
