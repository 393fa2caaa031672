<script lang="ts">
  import { engineTitles, type Instance, ollamaServerId, operations } from '@orchestrator/proto';
  import { Attempts } from '../state/attempts.svelte.ts';
  import { catalog } from '../state/catalog.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import { newChatHref } from '../state/route.svelte.ts';
  import Failure from '../ui/Failure.svelte';
  import Notice from '../ui/Notice.svelte';
  import EngineLog from './EngineLog.svelte';
  import type { LocalModels } from './local-models.svelte.ts';

  const { instance, page }: { instance: Instance; page: Pick<LocalModels, 'act'> } = $props();

  const attempts = new Attempts();
  let showsLog = $state(false);
  const { backend, phase, model, engine, contextTokens, containerName } = $derived(instance);
  const ended = $derived(phase === 'stopped' || phase === 'error');
  const facts = $derived(
    [
      engineTitles[engine],
      containerName && 'in a container',
      contextTokens && `${contextTokens.toLocaleString()} tokens`,
      backend,
    ].filter(Boolean),
  );
  const isAdded = $derived(backend === ollamaServerId || catalog.current?.backends.some(({ id }) => id === backend));
</script>

<li aria-label={backend}>
  <div>
    <p class="strong">{model || 'Ollama'}</p>
    <p class="muted">{facts.join(' · ')}</p>
    <p role="status" class={{ running: phase === 'running' }}>
      {#if !ended && phase !== 'running'}<span class="pulse"></span>{/if}
      {instance.detail}
    </p>
  </div>
  <div class="actions">
    {#if phase === 'running' && model && isAdded}
      <a class="button primary small" href={newChatHref} onclick={() => chat.pick({ pin: backend })}>Chat</a>
    {/if}
    {#if !ended}
      <button
        class="button small"
        disabled={phase === 'stopping'}
        onclick={() => page.act(attempts, operations.stop_model, { backend_id: backend })}
      >
        Stop
      </button>
    {:else}
      <button
        class="button small"
        disabled={attempts.busy}
        onclick={() =>
          page.act(
            attempts,
            operations.start_model,
            isAdded
              ? { model_id: backend }
              : { model_id: instance.weights ?? `${engine}:${model}`, engine, context_tokens: contextTokens },
          )}
      >
        Start
      </button>
    {/if}
    <button class="button quiet small" aria-expanded={showsLog} onclick={() => (showsLog = !showsLog)}>Log</button>
    {#if model || ended}
      <button
        class="button quiet small"
        onclick={() => page.act(attempts, operations.remove_model, { backend_id: backend })}
      >
        Remove from mix
      </button>
    {/if}
  </div>
  {#if attempts.failure}
    <div class="whole"><Failure problem={attempts.failure} /></div>
  {:else if instance.error}
    <div class="whole"><Notice tone="danger" title={instance.error} lines={[instance.nextStep]} /></div>
  {/if}
  {#if showsLog}<div class="whole"><EngineLog {backend} /></div>{/if}
</li>

<style>
  .running {
    color: var(--accent);
  }
</style>
