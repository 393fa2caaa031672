<script lang="ts">
  import { type Action, type Approval, type Decision, operations, revealed, whereItRuns } from '@orchestrator/proto';

  import { untrack } from 'svelte';
  import Markdown from '../markdown/Markdown.svelte';
  import { approvals } from '../state/approvals.svelte.ts';
  import { Attempts } from '../state/attempts.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import { route, runHref, threadHref } from '../state/route.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import { dateAndTime } from '../ui/dates.ts';
  import Failure from '../ui/Failure.svelte';
  import Notice from '../ui/Notice.svelte';
  import ChangedFiles from './ChangedFiles.svelte';
  import Decide from './Decide.svelte';

  const { approval }: { approval: Approval } = $props();

  const statuses = {
    pending: 'Waiting for you',
    approved: 'Approved',
    rejected: 'Rejected',
    withdrawn: 'Withdrawn',
    undone: 'Undone',
  };
  const attempts = new Attempts();
  const leftOut = approvals.leftOutIn(untrack(() => approval.threadId));
  const totals = $derived(
    (['added', 'removed'] as const).map((side) => (approval.files ?? []).reduce((sum, note) => sum + note[side], 0)),
  );
  const { id, action, status } = $derived(approval);
  const title = $derived(titleOf(action));

  function titleOf(wanted: Action): string {
    if (wanted.kind === 'command') return 'Run a command';
    if (wanted.kind === 'web') return wanted.by === 'search' ? 'Search the web' : 'Fetch a page';
    if (wanted.kind !== 'changes') return revealed(approval.summary);
    return `Change ${wanted.files.length === 1 ? '1 file' : `${wanted.files.length.toLocaleString()} files`}`;
  }

  async function act(request: () => Promise<Approval>): Promise<void> {
    if (await attempts.run(request)) leftOut.clear();
    await approvals.refresh();
  }

  function decide(decision: Partial<Decision> & Pick<Decision, 'decision'>): void {
    void act(() => session.client.call(operations.decide_approval, { approval_id: id, ...decision }));
  }
</script>

<article class={{ pending: status === 'pending' }} aria-label="{title}: {statuses[status]}">
  <header>
    <p class="title">{title}</p>
    <span class={['badge', { accent: status === 'pending' }]}>{statuses[status]}</span>
  </header>
  {#if route.page === 'approvals' || approval.requester !== 'owner'}
    <p class="muted">
      Asked by {approval.requester === 'owner' ? 'you' : approval.requesterName} · {dateAndTime.format(
        approval.createdAt,
      )}
      {#if route.page === 'approvals' && approval.threadId && chat.threads.some((thread) => thread.id === approval.threadId)}·
        <a href={threadHref(approval.threadId)}>
          Open the chat
        </a>{:else if approval.runId && route.page === 'approvals'}· <a href={runHref(approval.runId)}>
          Open the run
        </a>{/if}
    </p>
  {/if}
  {#if status === 'pending' && approval.warning && !attempts.failure}<Notice
      tone="warning"
      title={approval.warning}
    />{/if}
  {#if action.kind === 'changes'}
    <p class="muted">In {revealed(action.changeSet.root)} · +{totals[0]} −{totals[1]}</p>
    {#if action.trail}<p class="muted">
        The plan, tasks and reviews also go on the git branch {action.trail.branch}.
      </p>{/if}
    <ChangedFiles {approval} {action} {leftOut} />
  {:else if action.kind === 'command'}
    <pre><code>{revealed(action.command)}</code></pre>
    <p class="muted">{whereItRuns(action)}</p>
  {:else if action.kind === 'tool'}
    {#each Object.entries(JSON.parse(action.arguments) as Record<string, unknown>) as [name, value] (name)}
      <p class="muted">{revealed(name)}</p>
      <pre><code>{revealed(typeof value === 'string' ? value : JSON.stringify(value, null, 2))}</code></pre>
    {/each}
  {:else if action.kind === 'web'}
    <pre><code>{revealed(action.text)}</code></pre>
  {:else if action.kind === 'gate' && status === 'pending'}
    <div class="results"><Markdown text={action.results} /></div>
  {:else if action.kind === 'download' || action.kind === 'delete_model'}
    <p class="muted">{revealed(action.dest)}</p>
  {:else if action.kind === 'admit' && status === 'pending'}
    <p class="muted">
      Every program at that address could chat with your models, and read the folders shared with guests.
    </p>
  {:else if action.kind === 'grant' && status === 'pending'}
    <p class="muted">They could have models read the files there. Each change would still wait for Approve.</p>
  {/if}
  <Failure problem={attempts.failure} />
  {#if status === 'pending'}
    <Decide
      {approval}
      leftOut={(approval.files ?? []).flatMap(({ path }) => (leftOut.has(path) ? path : []))}
      busy={attempts.busy}
      onDecide={decide}
    />
  {:else}
    <footer>
      <p role="status">{approval.outcome ?? 'Being carried out…'}</p>
      {#if action.kind === 'changes' && status === 'approved' && approval.outcome}
        <button
          class="button small"
          disabled={attempts.busy}
          onclick={() => act(() => session.client.call(operations.undo_changes, { approval_id: id }))}
        >
          Undo
        </button>
      {/if}
    </footer>
  {/if}
</article>

<style>
  article {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-2);
    padding: var(--space-3) var(--space-4);
    border: 1px solid var(--line);
    border-radius: var(--radius-md);
    font-size: var(--size-sm);
    overflow-wrap: anywhere;
  }

  .pending {
    border-color: var(--accent);
    box-shadow: var(--shadow-low);
  }

  header,
  footer {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: var(--space-3);

    button {
      flex: none;
    }
  }

  .results :global(h2) {
    font-size: inherit;
  }

  .title {
    font-weight: 600;
  }

  .muted {
    font-size: var(--size-xs);
  }

  pre {
    padding: var(--space-2) var(--space-3);
    border-radius: var(--radius-md);
    background: var(--surface-sunken);
    font: inherit;
    white-space: pre-wrap;
  }
</style>
