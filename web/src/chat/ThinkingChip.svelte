<script lang="ts">
  import { type Message, thinkingPhaseInWords } from '@orchestrator/proto';
  import { chat } from '../state/chat.svelte.ts';
  import { liveSpeed } from '../state/preferences.svelte.ts';

  const { name, message }: { name: string; message: Message } = $props();

  const charactersPerToken = 4;

  let now = $state(Date.now());
  let speed = $state(0);
  let first: { at: number; length: number } | undefined;
  const { thinkingPhase: phase = 'waiting', reading } = $derived(message);
  const since = $derived(message.thinkingStartedAt ?? message.createdAt);
  const progress = $derived(
    phase === 'reading' && reading?.msLeft
      ? `${String(Math.floor(100 * reading.share))}%, ${inWords(reading.msLeft + 999)} left`
      : undefined,
  );

  function inWords(ms: number): string {
    const seconds = Math.max(0, Math.floor(ms / 1000));
    return `${seconds < 60 ? '' : `${String(Math.floor(seconds / 60))} min `}${String(seconds % 60)} s`;
  }

  function onTick(): void {
    now = Date.now();
    const length = message.content.length + (message.reasoning?.length ?? 0);
    if (length > 0) first ??= { at: now, length };
    if (first && now > first.at)
      speed = Math.round((1000 * (length - first.length)) / charactersPerToken / (now - first.at));
  }

  $effect(() => {
    const clock = setInterval(onTick, 250);
    return (): void => {
      clearInterval(clock);
    };
  });
</script>

<span class="chip">
  <span class="pulse"></span>
  <span class="name truncate">{name}</span>
  <span class="truncate" role="status">{chat.offline ? 'Connection lost' : thinkingPhaseInWords[phase]}</span>
  <span class="elapsed" role="timer">
    {progress ?? inWords(now - since)}{#if liveSpeed.value === 'on' && speed > 0}&nbsp;· about {speed} tokens/s{/if}
  </span>
</span>

<style>
  .chip {
    display: inline-flex;
    align-items: center;
    gap: var(--space-2);
    min-width: 0;
    height: 1.75rem;
    padding-inline: var(--space-3);
    border-radius: var(--radius-lg);
    background: var(--accent-soft);
    color: var(--accent);
    font-size: var(--size-sm);
  }

  .name {
    color: var(--text);
    font-weight: 600;
  }

  .elapsed {
    flex: none;
    font-variant-numeric: tabular-nums;
  }
</style>
