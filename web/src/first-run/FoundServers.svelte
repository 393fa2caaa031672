<script lang="ts">
  import { type BackendStatus, engineTitles } from '@orchestrator/proto';
  import { chat } from '../state/chat.svelte.ts';
  import Card from '../ui/Card.svelte';
  import Ticked from '../ui/Ticked.svelte';

  const { backends }: { backends: BackendStatus[] } = $props();

  const titles: Partial<Record<string, string>> = engineTitles;

  function greet(pin: string): void {
    chat.pick({ pin });
    void chat.send('Hello! What can you help me with?');
  }
</script>

<Card title={backends.every(({ discovered }) => discovered) ? 'Model servers' : 'Backends'}>
  {#if backends.length > 0}
    <ul class="rows">
      {#each backends as { id, nickname, discovered, ready, model, reason, baseUrl } (id)}
        <li aria-label={id}>
          <div>
            <p>
              <span class="strong">{nickname ?? (discovered ? titles[id] : id)}</span>
              <span class="muted">{baseUrl}</span>
            </p>
            <p class="muted"><Ticked text={ready ? `Ready, with ${model ?? 'its model'}` : (reason ?? '')} /></p>
          </div>
          {#if ready}
            <button class="button primary" disabled={chat.attempts.busy} onclick={() => greet(id)}>Say hello</button>
          {:else}
            <span class="badge">Not ready</span>
          {/if}
        </li>
      {/each}
    </ul>
  {:else}
    <p class="muted">
      None was found. Ollama, LM Studio, llama-server and vLLM appear here within seconds of their start, unless
      discovery is off.
    </p>
  {/if}
</Card>
