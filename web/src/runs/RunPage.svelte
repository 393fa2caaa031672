<script lang="ts">
  import { isUnderWay, operations, type Run } from '@orchestrator/proto';
  import type { Snippet } from 'svelte';
  import ApprovalCard from '../approvals/ApprovalCard.svelte';
  import Markdown from '../markdown/Markdown.svelte';
  import { approvals, whileCurrent } from '../state/approvals.svelte.ts';
  import { Attempts } from '../state/attempts.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import { pageHref, route, runHref, threadHref } from '../state/route.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import ConfirmDialog from '../ui/ConfirmDialog.svelte';
  import { dateAndTime } from '../ui/dates.ts';
  import Failure from '../ui/Failure.svelte';
  import Notice from '../ui/Notice.svelte';
  import Page from '../ui/Page.svelte';
  import { Current } from '../state/current.svelte.ts';
  import { figuresOf } from './figures.ts';
  import RunBadges from './RunBadges.svelte';
  import RunLog from './RunLog.svelte';

  import StepList from './StepList.svelte';
  import TaskGraph from './TaskGraph.svelte';

  const { menu, id }: { menu: Snippet; id: string } = $props();

  const attempts = new Attempts();
  const current = new Current(() => session.client.call(operations.get_run, { run_id: id }));
  const run = $derived(current.value);
  const threadId = $derived(run?.threadId);
  const cards = whileCurrent(() => (threadId ? approvals.list({ thread_id: threadId, status: 'all' }) : undefined));
  const own = $derived((cards.items ?? []).filter(({ runId }) => runId === id).toReversed());
  const shownCards = $derived(
    own.filter(
      ({ status, action }) =>
        status === 'pending' || (action.kind === 'changes' && (status === 'approved' || status === 'undone')),
    ),
  );
  const working = $derived(run !== undefined && isUnderWay(run));

  let picked = $state<string>();
  const task = $derived(
    run?.tasks.find((one) => one.id === picked) ??
      ['running', 'waiting', 'failed']
        .map((wanted) => run?.tasks.find(({ status }) => status === wanted))
        .find(Boolean) ??
      run?.tasks[0],
  );
  const readAt = $derived(run ? Date.now() : 0);
  let now = $state(Date.now());
  let detail = $state<HTMLElement>();
  let message = $state('');
  let showsLog = $state(false);
  let doomed = $state.raw<Run>();

  // Has the event stream bring this run's words.
  $effect(() => {
    if (route.runId === id) route.threadId = threadId;
  });
  $effect(() => {
    const clock = working ? setInterval(() => (now = Date.now()), 500) : undefined;
    return (): void => {
      clearInterval(clock);
    };
  });

  function pick(chosen: string): void {
    picked = chosen;
    detail?.scrollIntoView({ block: 'nearest', behavior: 'smooth' });
  }

  async function act(request: () => Promise<unknown>): Promise<void> {
    await attempts.run(request);
    await current.refresh();
  }
  const retry = (only?: string): Promise<void> =>
    act(() => session.client.call(operations.retry_run, { run_id: id, task: only, wait: false }));

  async function followUp(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    await attempts.run(async () => {
      location.hash = runHref(
        (await session.client.call(operations.follow_up, { run_id: id, message, wait: false })).id,
      );
    });
  }

  async function remove({ threadId: thread_id }: Run): Promise<void> {
    if (await attempts.run(() => session.client.call(operations.chat_delete, { thread_id })))
      location.hash = pageHref('runs');
  }
</script>

<Page title={run?.title ?? 'Run'} {menu} wide>
  {#snippet aside()}
    {#if working || run?.status === 'waiting'}
      <button
        class="button"
        disabled={attempts.busy}
        onclick={() => act(() => session.client.call(operations.cancel_run, { run_id: id }))}
      >
        Cancel
      </button>
    {:else if run?.kind === 'chat'}
      <a class="button quiet" href={threadHref(run.threadId)}>Open the chat</a>
    {:else if run}
      {#if run.canRetry}<button class="button primary" disabled={attempts.busy} onclick={() => retry()}>
          {run.status === 'cancelled' ? 'Resume' : 'Retry failed'}
        </button>{/if}
      {#if !run.follows}<button class="button quiet" onclick={() => (doomed = run)}>Delete</button>{/if}
    {/if}
  {/snippet}
  <Failure problem={chat.offline ?? attempts.failure ?? current.failure} />
  {#if run}
    <div class="actions facts muted">
      <span class="actions" role="status"><RunBadges {run} /></span>
      {#if run.follows}<a href={runHref(run.follows)}>Follows an earlier run</a>{/if}
      {[
        run.workflowId ?? run.specialist ?? run.kind,
        run.cwd,
        dateAndTime.format(new Date(run.createdAt)),
        figuresOf(run.durationMs + (working ? Math.max(now - readAt, 0) : 0), run.tokens),
      ]
        .filter(Boolean)
        .join(' · ')}
    </div>
    {#if run.error}<Notice tone="danger" title={run.error} />{/if}
    <details>
      <summary class="muted">What was asked</summary>
      {#each run.history.slice(0, run.text ? -1 : undefined) as { role, content }, index (index)}
        <div class={['turn', role]}><Markdown text={content} /></div>
      {/each}
    </details>
    {#if run.text && !working}
      {const [summary = '', ...rest] = $derived(run.kind === 'team' ? run.text.split('\n\n') : [run.text])}
      <section aria-label="Result">
        <Markdown text={summary} />
        {#if rest.length > 0}<details>
            <summary class="muted">Report</summary><Markdown text={rest.join('\n\n')} />
          </details>{/if}
        {#if run.kind === 'dispatch'}<p class="small muted remark">{run.steps.at(-1)?.outcome}</p>{/if}
      </section>
    {/if}
    {#each shownCards as approval (approval.id)}<ApprovalCard {approval} />{/each}
    {#if task}
      <div class="work">
        <TaskGraph {run} {now} selected={task.id} onSelect={pick} />
        <section aria-label="Task {task.id}" bind:this={detail}>
          <div class="actions task">
            <h2>{task.title}</h2>
            {#if run.canRetry && (task.status === 'failed' || task.status === 'skipped') && task.needs.every( (need) => run.tasks.some((one) => one.id === need && one.status === 'finished') )}
              <button class="button small" disabled={attempts.busy} onclick={() => retry(task.id)}>
                Retry this task
              </button>
            {/if}
          </div>
          {#if task.files?.length}<p class="small muted">{task.files.join(', ')}</p>{/if}
          {#if task.reason}<p class="small">{task.reason}</p>{:else if task.status === 'pending'}<p class="small muted">
              Not begun yet.
            </p>{/if}
          {#key task.id}<StepList runId={id} steps={run.steps.filter((step) => step.task === task.id)} {now} />{/key}
        </section>
      </div>
    {:else}
      <StepList runId={id} steps={run.steps} {now} />
    {/if}
    {#if run.status === 'finished' && run.kind !== 'chat'}
      <form class="field-row" onsubmit={followUp}>
        <input class="field" bind:value={message} aria-label="Follow up" placeholder="Follow up" />
        <button class="button" disabled={!message.trim() || attempts.busy}>Send</button>
      </form>
    {/if}
    <details bind:open={showsLog}>
      <summary class="muted">Log</summary>
      {#if showsLog}<RunLog runId={id} />{/if}
    </details>
  {/if}
</Page>

<ConfirmDialog
  bind:subject={doomed}
  title="Delete this run?"
  consequence="It will be gone for good, with its follow-ups and any changes that wait for Approve."
  action="Delete"
  onConfirm={remove}
/>

<style>
  .facts,
  summary {
    font-size: var(--size-sm);
    overflow-wrap: anywhere;
  }

  summary {
    width: fit-content;
    cursor: pointer;
  }

  .turn {
    margin-top: var(--space-2);
    padding: var(--space-2) var(--space-4);
    border-radius: var(--radius-md);
  }

  .user {
    background: var(--surface-sunken);
  }

  .remark {
    white-space: pre-line;
  }

  .work {
    display: flex;
    flex-wrap: wrap;
    align-items: start;
    gap: var(--space-5);

    section {
      display: grid;
      flex: 1 1 24rem;
      min-width: 0;
      grid-template-columns: minmax(0, 1fr);
      gap: var(--space-2);
      overflow-wrap: anywhere;
    }
  }

  .task {
    justify-content: space-between;
  }

  h2 {
    font-size: var(--size-md);
    font-weight: 600;
  }
</style>
