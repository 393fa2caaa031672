<script lang="ts">
  import { type Message, thinkingPhaseInWords } from '@orchestrator/proto';

  type Phase = NonNullable<Message['thinkingPhase']> | 'offline';

  const { name, phase = 'waiting', since }: { name: string; phase: Phase | undefined; since: number } = $props();

  const words: Record<Phase, string> = { ...thinkingPhaseInWords, offline: 'Connection lost' };

  let now = $state(Date.now());
  const seconds = $derived(Math.max(0, Math.floor((now - since) / 1000)));

  $effect(() => {
    const clock = setInterval(() => (now = Date.now()), 250);
    return (): void => {
      clearInterval(clock);
    };
  });
</script>

<span class="chip">
  <span class="pulse"></span>
  <span class="name truncate">{name}</span>
  <span class="truncate" role="status">{words[phase]}</span>
  <span class="elapsed" role="timer">
    {seconds < 60 ? '' : `${String(Math.floor(seconds / 60))} min `}{seconds % 60} s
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
