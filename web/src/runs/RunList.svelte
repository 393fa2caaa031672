<script lang="ts">
  import { type Operations, operations, type Output } from '@orchestrator/proto';
  import type { Snippet } from 'svelte';
  import { Attempts } from '../state/attempts.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import { runHref, threadHref } from '../state/route.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import { dateAndTime } from '../ui/dates.ts';
  import Failure from '../ui/Failure.svelte';
  import Page from '../ui/Page.svelte';
  import { Current } from '../state/current.svelte.ts';
  import { figuresOf } from './figures.ts';
  import NewRun from './NewRun.svelte';
  import RunBadges from './RunBadges.svelte';

  const { menu }: { menu: Snippet } = $props();

  const limit = 30;
  const attempts = new Attempts();
  let before = $state<string>();
  const runs = new Current(() => session.client.call(operations.list_runs, { limit, before }));
  let query = $state('');
  let found = $state.raw<Output<Operations['search_runs']>>();

  function search(event: SubmitEvent): void {
    event.preventDefault();
    void attempts.run(async () => (found = await session.client.call(operations.search_runs, { query, limit })));
  }

  function turnTo(createdAt: string | undefined): void {
    before = createdAt;
    void runs.refresh();
  }
</script>

<Page title="Runs" {menu}>
  <NewRun />
  <form class="field-row" role="search" onsubmit={search}>
    <input
      class="field"
      type="search"
      bind:value={query}
      oninput={() => (found = undefined)}
      aria-label="Search"
      placeholder="Search past runs and chats"
    />
    <button class="button" disabled={!query.trim() || attempts.busy}>Search</button>
  </form>
  <Failure problem={chat.offline ?? attempts.failure ?? runs.failure} />
  {#if found}
    {#if found.note}<p class="small muted">{found.note}</p>{/if}
    <ul class="rows" aria-label="Results">
      {#each found.hits as { runId, threadId, kind, title, excerpt, createdAt } (runId)}
        <li>
          <a href={kind === 'chat' ? threadHref(threadId) : runHref(runId)}>{title}</a>
          <span class="muted">{kind} · {dateAndTime.format(new Date(createdAt))}</span>
          <p class="whole muted">{excerpt}</p>
        </li>
      {:else}
        <li><p class="muted">Nothing was found. Try other words.</p></li>
      {/each}
    </ul>
  {:else if runs.value}
    <ul class="rows" aria-label="Runs">
      {#each runs.value as run (run.id)}
        <li>
          <a href={runHref(run.id)}>{run.title}</a>
          <RunBadges {run} />
          <p class="whole muted">
            {[
              run.workflowId ?? run.specialist ?? run.kind,
              dateAndTime.format(new Date(run.createdAt)),
              figuresOf(run.durationMs, run.tokens),
            ]
              .filter(Boolean)
              .join(' · ')}
          </p>
        </li>
      {:else}
        <li>
          <p class="muted">
            {before ? 'There are no older runs.' : 'The runs that you or your clients start appear here.'}
          </p>
        </li>
      {/each}
    </ul>
    <div class="actions">
      {#if before}<button class="button" onclick={() => turnTo(undefined)}>Newest</button>{/if}
      {#if runs.value.length === limit}<button class="button" onclick={() => turnTo(runs.value?.at(-1)?.createdAt)}>
          Older
        </button>{/if}
    </div>
  {/if}
</Page>

<style>
  a {
    color: inherit;
    font-weight: 550;
    text-decoration: none;

    &:hover {
      text-decoration: underline;
    }
  }

  .whole {
    overflow-wrap: anywhere;
  }
</style>
