<script lang="ts">
  import { isOpen, type Message } from '@orchestrator/proto';
  import Markdown from '../markdown/Markdown.svelte';
  import { chat } from '../state/chat.svelte.ts';
  import CopyButton from '../ui/CopyButton.svelte';
  import Notice from '../ui/Notice.svelte';
  import Reasoning from './Reasoning.svelte';
  import ThinkingChip from './ThinkingChip.svelte';

  const { message, onRetry }: { message: Message; onRetry: (() => void) | undefined } = $props();

  const name = $derived(message.nickname ?? message.label ?? '');
  const open = $derived(isOpen(message));
  const figures = $derived(
    [
      message.completionTokens && `${message.completionTokens.toLocaleString()} tokens`,
      message.durationMs && `${(message.durationMs / 1000).toFixed(1)} s`,
    ].filter(Boolean),
  );
</script>

<article aria-label={name} aria-busy={open}>
  <header>
    {#if open}
      <ThinkingChip
        {name}
        phase={chat.offline ? 'offline' : message.thinkingPhase}
        since={message.thinkingStartedAt ?? message.createdAt}
      />
      {#if message.thinkingPhase === 'queued'}
        <button class="button quiet small" onclick={() => chat.stop(message.runId)}>Cancel</button>
      {/if}
    {:else}
      <span class="name truncate">{name}</span>
      {#if message.phase !== 'control' && message.speaker !== name}<span class="badge">{message.speaker}</span>{/if}
    {/if}
  </header>
  {#if message.reasoning}
    <Reasoning text={message.reasoning} live={message.thinkingPhase === 'reasoning'} />
  {/if}
  {#if message.content}
    <Markdown text={message.content} streaming={open} />
  {/if}
  {#if message.error}
    <Notice tone="danger" title={message.error} lines={[message.nextStep]}>
      {#if onRetry}<button class="button small" onclick={onRetry}>Try again</button>{/if}
    </Notice>
  {:else if !open}
    <footer class="muted">
      {#if message.content && message.phase !== 'control'}<CopyButton text={message.content} label="Copy reply" />{/if}
      {#if message.chip}<span class="badge">{message.chip}</span>{/if}
      {#if message.omittedTurns}
        <span class="badge" title="They did not fit the model's context">
          Did not see the first {message.omittedTurns === 1 ? 'turn' : `${String(message.omittedTurns)} turns`}
        </span>
      {/if}
      {figures.join(' · ')}
      {#if onRetry && (message.phase === 'control' || !message.content)}<button class="button small" onclick={onRetry}>
          Try again
        </button>{/if}
    </footer>
  {/if}
</article>

<style>
  article {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-2);
  }

  header,
  footer {
    display: flex;
    align-items: center;
    gap: var(--space-2);
    min-height: 1.75rem;
  }

  .name {
    font-size: var(--size-sm);
    font-weight: 600;
  }

  footer {
    flex-wrap: wrap;
    font-size: var(--size-xs);
  }
</style>
