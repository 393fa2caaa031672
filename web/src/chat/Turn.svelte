<!-- @component One message of the user's, with all that answers it. -->
<script lang="ts">
  import Route from '@lucide/svelte/icons/route';
  import { type Approval, isOpen, type ShownTurn } from '@orchestrator/proto';
  import ApprovalCard from '../approvals/ApprovalCard.svelte';
  import { chat } from '../state/chat.svelte.ts';
  import Drafts from './Drafts.svelte';
  import GrantOffer from './GrantOffer.svelte';
  import Question from './Question.svelte';
  import Reply from './Reply.svelte';
  import Retry from './Retry.svelte';

  const { turn, cards, isLast }: { turn: ShownTurn; cards: Approval[]; isLast: boolean } = $props();

  const question = $derived(turn.messages.find(({ role }) => role === 'user'));
  const replies = $derived(turn.messages.filter(({ role }) => role === 'assistant'));
  const isSettled = $derived(replies.some(({ phase, status }) => phase === 'synthesis' && status === 'finished'));
  /** A round's drafts share a row, and so do the lines about one approval. Any other reply has one to itself. */
  const rows = $derived([
    ...Map.groupBy(replies, ({ phase, round, approvalId, id }) =>
      phase === 'debate' ? `round ${String(round ?? 1)}` : (approvalId ?? id),
    ),
  ]);
  const retries = $derived(question && chat.canAskAgain(question) ? question : undefined);
  const lastReply = $derived(replies.findLast(({ approvalId }) => !approvalId));
</script>

{#if question}<Question {question} versions={turn.versions} />{/if}

{#each rows as [key, row], index (key)}
  {const first = $derived(row[0])}
  {#if first}
    <div class="row">
      {#if first.routeReason && first.routeReason !== rows[index - 1]?.[1][0]?.routeReason}
        <p class="reason muted"><Route size={13} aria-hidden="true" /> {first.routeReason}</p>
      {/if}
      {#if first.phase === 'debate'}
        <Drafts drafts={row} startsFolded={isSettled && !chat.justSent(first.runId)} />
        {#if retries && row.at(-1) === lastReply && !replies.some(isOpen) && !(isLast && chat.thread?.busy)}<div
            class="actions"
          >
            <Retry question={retries} inWords />
          </div>{/if}
      {:else if first.approvalId}
        {const approval = $derived(cards.find(({ id }) => id === key))}
        {#if approval}<ApprovalCard {approval} />{:else}<p class="reason muted">{row.at(-1)?.content}</p>{/if}
      {:else}
        <Reply message={first} retries={first === lastReply ? retries : undefined} />
      {/if}
    </div>
  {/if}
{/each}

{#if question?.suggestedAction && isLast}<GrantOffer
    path={question.suggestedAction.payload.path}
    question={question.content}
  />{/if}

<style>
  .row {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-2);
  }

  .reason {
    display: flex;
    align-items: center;
    gap: var(--space-2);
    font-size: var(--size-xs);
  }
</style>
