<script lang="ts">
  import { isDispute, isOpen, type Message } from '@orchestrator/proto';
  import BackendLogo from '../backends/BackendLogo.svelte';
  import { fenceEdits } from '../markdown/fence-edits.ts';
  import Markdown from '../markdown/Markdown.svelte';
  import { catalog } from '../state/catalog.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import CopyButton from '../ui/CopyButton.svelte';
  import Notice from '../ui/Notice.svelte';
  import { figuresOf } from './figures.ts';
  import Reasoning from './Reasoning.svelte';
  import Retry from './Retry.svelte';
  import ThinkingChip from './ThinkingChip.svelte';
  import ToolUse from './ToolUse.svelte';

  /** `retries` is the question, if this is the reply from which it can be asked again. */
  const {
    message,
    retries,
    clipped = false,
  }: { message: Message; retries?: Message | undefined; clipped?: boolean } = $props();

  const name = $derived(message.nickname ?? message.label ?? '');
  const backend = $derived(catalog.current?.backends.find(({ id }) => id === message.speaker));
  const open = $derived(isOpen(message));
  const draft = $derived(message.phase === 'debate');
  const dispute = $derived(isDispute(message));
  const final = $derived(message.phase === 'synthesis' && message.status !== 'error' && !dispute);
  const figures = $derived(figuresOf(message).filter(({ text }) => !clipped || text.endsWith('/s')));
  const [remark, ...conclusions] = $derived(message.note?.split('\n') ?? []);
</script>

<article class={{ draft }} aria-label={name} aria-busy={open}>
  <header>
    {#if backend?.hasLogo}<BackendLogo {backend} small />{/if}
    {#if open}
      <ThinkingChip {name} {message} />
      {#if message.thinkingPhase === 'queued'}
        <button class="button quiet small" onclick={() => chat.stop(message.runId)}>Cancel</button>
      {/if}
    {:else}
      {#if final}<span class="badge accent">Final answer</span>{/if}
      <span class="name truncate">{name}</span>
      {#if message.phase !== 'control' && message.speaker !== name}<span class="badge">{message.speaker}</span>{/if}
      {#if dispute}<span class="badge">Found a dispute</span>{/if}
    {/if}
  </header>
  {#if message.stance}<p class="stance muted">Stance: {message.stance}</p>{/if}
  {#if message.reasoning}
    <Reasoning text={message.reasoning} live={message.thinkingPhase === 'reasoning'} />
  {/if}
  {#if message.activity?.length}<ToolUse activity={message.activity} live={open} />{/if}
  {#if message.content}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrolling region must be reachable by keyboard) -->
    <div class={['text', { open }]} tabindex={draft ? 0 : undefined}>
      <Markdown text={fenceEdits(message.content)} streaming={open} inPane={clipped} />
    </div>
  {/if}
  {#if final && conclusions.length > 0}<details
      class="note muted"
      open={conclusions.some((line) => line.startsWith('Dissent'))}
    >
      <summary>{remark?.replace(/:$/, '')}</summary><Markdown text={conclusions.join('\n\n')} />
    </details>
  {:else if (final || message.phase === 'single') && message.note}<p class="note muted">{message.note}</p>{/if}
  {#if message.error}
    <Notice tone={draft ? 'warning' : 'danger'} title={message.error} lines={[message.nextStep]}></Notice>
    {#if retries}<div class="actions"><Retry question={retries} inWords /></div>{/if}
  {:else if message.finishReason === 'skipped'}
    <footer class="muted">{message.chip}</footer>
  {:else if !open}
    <footer class="muted">
      {#if message.content && message.phase !== 'control'}
        <CopyButton text={message.content} label={draft ? 'Copy draft' : 'Copy reply'} />
      {/if}
      {#if retries}<Retry
          question={retries}
          inWords={message.phase === 'control' || !(message.content || message.activity)}
        />{/if}
      {#if message.chip}<span class="badge">{message.chip}</span>{/if}
      {#if message.omittedTurns}
        <span class="badge" title="They did not fit the model's context">
          Did not see the first {message.omittedTurns === 1 ? 'turn' : `${String(message.omittedTurns)} turns`}
        </span>
      {/if}
      {#if message.deviceOutputCut}
        <span class="badge" title="The rest did not fit the model's context">Saw the end of the device output</span>
      {/if}
      {#if figures.length > 0}<span class="figures">
          {#each figures as { text, title }, index (title)}{index > 0 ? ' · ' : ''}<span {title}>{text}</span>{/each}
        </span>{/if}
    </footer>
  {/if}
</article>

<style>
  article {
    display: flex;
    flex-direction: column;
    gap: var(--space-2);
    min-width: 0;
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

  .stance {
    font-size: var(--size-xs);
    overflow-wrap: anywhere;
  }

  .note {
    padding-left: var(--space-3);
    border-left: 2px solid var(--line-strong);
    font-size: var(--size-sm);
    overflow-wrap: anywhere;
  }

  p.note {
    white-space: pre-line;
  }

  summary {
    cursor: pointer;
  }

  footer {
    flex-wrap: wrap;
    gap: 0 var(--space-1);
    font-size: var(--size-xs);
  }

  .figures {
    margin-left: var(--space-1);
  }

  footer .badge {
    flex: 0 1 auto;
  }

  .draft {
    padding: var(--space-2) var(--space-3);
    border: 1px solid var(--line);
    border-radius: var(--radius-md);
    background: var(--surface-sunken);
    font-size: var(--size-sm);

    footer {
      margin-top: auto;
    }

    .text {
      max-height: var(--draft-height);
      overflow-y: auto;
    }

    /* Follows the newest lines while they are written. */
    .open {
      display: flex;
      flex-direction: column-reverse;
    }
  }
</style>
