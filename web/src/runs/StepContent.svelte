<!-- @component A step's transcript and diff, or its words as they come. -->
<script lang="ts">
  import { isOpen, operations, revealed, type RunStep, toProblem } from '@orchestrator/proto';
  import Diff from '../approvals/Diff.svelte';
  import Reply from '../chat/Reply.svelte';
  import { fenceEdits } from '../markdown/fence-edits.ts';
  import Markdown from '../markdown/Markdown.svelte';
  import { chat } from '../state/chat.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import Failure from '../ui/Failure.svelte';

  const { runId, step }: { runId: string; step: RunStep } = $props();

  const labels: Record<string, string | undefined> = {
    user: 'Prompt',
    call: 'Call',
    tool: 'Result',
    orchestrator: 'Output',
  };
  const { position, status, startedAt } = $derived(step);
  const live = $derived(
    chat.thread?.messages.find((message) => message.runId === runId && isOpen(message) && message.lineage === position),
  );
  const asked = $derived(`${status} ${String(startedAt)}`);
</script>

<div class="step">
  {#if status === 'running' && live}
    <Reply message={live} />
  {:else}
    {#key asked}
      {#await session.client.call(operations.get_step, { run_id: runId, position }) then { transcript, diffs }}
        {#each transcript as { role, content, tool }, index (index)}
          {#if role === 'assistant'}
            <Markdown text={fenceEdits(content)} />
          {:else}
            <details open={role === 'orchestrator'}>
              <summary class="muted">{labels[role] ?? role}{tool ? `: ${tool}` : ''}</summary>
              <!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrolling region must be reachable by keyboard) -->
              <div class="output from-top" tabindex="0"><pre>{revealed(content.slice(0, 200_000))}</pre></div>
            </details>
          {/if}
        {/each}
        {#each diffs as { path, diff } (path)}
          <div class="file">
            <p class="strong">{revealed(path)}</p>
            <Diff {path} load={() => Promise.resolve({ diff })} />
          </div>
        {/each}
      {:catch error}
        <Failure problem={toProblem(error)} />
      {/await}
    {/key}
  {/if}
</div>

<style>
  .step {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-2);
    padding: var(--space-2) 0 var(--space-2) var(--space-3);
    border-left: 2px solid var(--line-strong);
  }

  summary {
    width: fit-content;
    cursor: pointer;
  }

  .from-top {
    display: block;
  }

  .file {
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: var(--radius-md);

    p {
      padding: var(--space-1) var(--space-3);
    }
  }
</style>
