<script lang="ts">
  import { type AuditEntry, operations, revealed } from '@orchestrator/proto';
  import type { Snippet } from 'svelte';
  import { whileCurrent } from '../state/approvals.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import { dateAndTime } from '../ui/dates.ts';
  import Failure from '../ui/Failure.svelte';
  import Page from '../ui/Page.svelte';

  const { menu }: { menu: Snippet } = $props();

  const perPage = 100;
  const events: Record<AuditEntry['event'], string> = {
    requested: 'Requested',
    approved: 'Approved',
    rejected: 'Rejected',
    done: 'Done',
    failed: 'Failed',
    withdrawn: 'Withdrawn',
    undone: 'Undo asked',
    key: 'Key',
  };
  /** Where each older page that has been opened starts. */
  const starts = $state<number[]>([]);
  const entries = whileCurrent(() =>
    session.client.call(operations.list_audit, { limit: perPage, before: starts.at(-1) }).catch(() => undefined),
  );
</script>

<Page title="Audit log" {menu}>
  <Failure problem={chat.offline} />
  <ul class="rows" aria-label="Entries">
    {#each entries.items ?? [] as { id, at, actor, event, subject } (id)}
      <li>
        <div>
          <p>{revealed(subject)}</p>
          <p class="muted">{actor} · {dateAndTime.format(at)}</p>
        </div>
        <span class={['badge', { danger: event === 'failed' }]}>{events[event]}</span>
      </li>
    {/each}
  </ul>
  {#if entries.items?.length === 0}<p class="muted">
      Requests, decisions, writes and changes to keys are recorded here.
    </p>{/if}
  <div class="field-row">
    {#if starts.length > 0}<button class="button" onclick={() => starts.pop()}>Newer</button>{/if}
    {#if entries.items?.length === perPage}
      <button class="button" onclick={() => starts.push(entries.items?.at(-1)?.id ?? 0)}>Older</button>
    {/if}
  </div>
</Page>
