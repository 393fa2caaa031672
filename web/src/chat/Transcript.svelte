<script lang="ts">
  import ArrowDown from '@lucide/svelte/icons/arrow-down';
  import { parentOf, type Thread } from '@orchestrator/proto';
  import { tick, untrack } from 'svelte';
  import ApprovalCard from '../approvals/ApprovalCard.svelte';
  import { approvals, whileCurrent } from '../state/approvals.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import Turn from './Turn.svelte';

  const { thread }: { thread: Thread } = $props();

  const nearEndPx = 40;
  const nearStartPx = 600;
  /** A long thread opens as fast as a short one, because turns are drawn as the reader nears them. */
  const turnsAtOnce = 10;
  let viewport: HTMLElement;
  let viewportHeight = $state(0);
  let contentHeight = $state(0);
  let following = $state(true);
  let lastTop = 0;
  let oldestDrawn = $state(untrack(() => chat.conversation.at(-turnsAtOnce)?.turn ?? 0));

  const turns = $derived(
    chat.conversation.filter(({ turn }, index, all) => turn >= oldestDrawn || index >= all.length - turnsAtOnce),
  );
  const hasEarlier = $derived(turns[0] !== undefined && parentOf(turns[0]) > 0);
  const lastRunId = $derived(thread.lastRunId);
  /** The turn that had ended before the thread was opened needs no room to grow in. */
  const endedRunId = untrack(() => (thread.busy || chat.justSent(thread.lastRunId) ? undefined : thread.lastRunId));
  const threadId = $derived(thread.id);
  const hasApprovals = $derived(thread.messages.some(({ approvalId }) => approvalId));
  const cards = whileCurrent(() =>
    hasApprovals ? approvals.list({ status: 'all', thread_id: threadId, limit: 1000 }) : undefined,
  );

  const waitingElsewhere = $derived(
    cards.items?.filter(
      ({ id, status }) =>
        status === 'pending' &&
        thread.messages.some(({ approvalId }) => approvalId === id) &&
        !turns.some(({ messages }) => messages.some(({ approvalId }) => approvalId === id)),
    ) ?? [],
  );

  /** Scrolling up ends following, and reaching the end resumes it. */
  function onscroll({ currentTarget }: { currentTarget: HTMLElement }): void {
    const { scrollTop, scrollHeight, clientHeight } = currentTarget;
    const distanceToEnd = scrollHeight - scrollTop - clientHeight;
    if (scrollTop < lastTop && distanceToEnd > 1) following = false;
    else if (distanceToEnd < nearEndPx) following = true;
    if (scrollTop < lastTop && scrollTop < nearStartPx && hasEarlier) void showEarlier();
    lastTop = scrollTop;
  }

  async function showEarlier(): Promise<void> {
    if (chat.attempts.busy) return;
    // The binding is gone if the thread is left meanwhile.
    const area = viewport;
    if (turns.length === chat.conversation.length) await chat.loadEarlierTurns();
    const fromEnd = area.scrollHeight - area.scrollTop;
    oldestDrawn = chat.conversation.at(-turns.length - turnsAtOnce)?.turn ?? 0;
    await tick();
    lastTop = area.scrollTop = area.scrollHeight - fromEnd;
  }

  /** Goes to the turn that a search has found. */
  async function reveal(runId: string): Promise<void> {
    chat.sought = undefined;
    const find = (): number | undefined => thread.messages.find((message) => message.runId === runId)?.turn;
    while (find() === undefined && thread.earlierBefore) if (!(await chat.loadEarlierTurns())) return;
    const turn = find();
    if (turn === undefined) return;
    chat.show(turn);
    oldestDrawn = Math.min(oldestDrawn, turn);
    await tick();
    viewport.querySelector(`[data-turn="${String(turn)}"]`)?.scrollIntoView();
  }

  $effect(() => {
    if (lastRunId) following = true;
  });
  $effect(() => {
    if (chat.shownVersion !== undefined) following = false;
  });
  $effect(() => {
    const { sought } = chat;
    if (sought?.threadId === threadId) untrack(() => void reveal(sought.runId));
  });
  $effect(() => {
    if (following && contentHeight && viewportHeight) viewport.scrollTop = viewport.scrollHeight;
  });
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrolling region must be reachable by keyboard) -->
<section bind:this={viewport} bind:clientHeight={viewportHeight} aria-label="Messages" tabindex="0" {onscroll}>
  <div class="column messages" bind:clientHeight={contentHeight}>
    <h1>{thread.title}</h1>
    {#if hasEarlier}<button class="button earlier" onclick={showEarlier}>Show earlier messages</button>{/if}
    {#each turns as turn, index (turn.turn)}
      {const isLast = $derived(index === turns.length - 1)}
      <!-- Room for a screenful lifts a new question to the top, and its reply fills the space. -->
      <div
        class="turn"
        data-turn={turn.turn}
        style:min-height={isLast && lastRunId !== endedRunId
          ? `calc(${String(viewportHeight)}px - 2 * var(--space-5))`
          : undefined}
      >
        <Turn {turn} {isLast} cards={cards.items ?? []} />
      </div>
    {/each}
    {#each waitingElsewhere as approval (approval.id)}<div class="turn">
        <p class="small muted">From a turn that is not shown:</p>
        <ApprovalCard {approval} />
      </div>{/each}
  </div>
  {#if !following && contentHeight > viewportHeight}
    <div class="jump">
      <button class="button icon" aria-label="Jump to the latest message" onclick={() => (following = true)}>
        <ArrowDown size={16} />
      </button>
    </div>
  {/if}
</section>

<style>
  section {
    overflow-y: auto;
    outline-offset: -2px;
    scrollbar-gutter: stable both-edges;
  }

  .messages,
  .turn {
    display: flex;
    flex-direction: column;
    gap: var(--space-5);
  }

  .messages {
    padding-block: var(--space-5);
  }

  .turn {
    scroll-margin: var(--space-5);
  }

  /* For screen readers. */
  h1 {
    position: fixed;
    top: 0;
    clip-path: inset(50%);
  }

  .earlier {
    align-self: center;
  }

  .jump {
    position: sticky;
    bottom: var(--space-3);
    display: flex;
    align-items: end;
    justify-content: center;
    height: 0;
  }
</style>
