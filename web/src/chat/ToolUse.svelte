<!-- @component What a reply has done with its tools: open while it works, then one line unless a command has printed something. -->
<script lang="ts">
  import type { Activity } from '@orchestrator/proto';

  const { activity, live }: { activity: Activity[]; live: boolean } = $props();

  const verbs: Record<string, string | undefined> = {
    list_files: 'List',
    search_files: 'Search',
    read_file: 'Read',
    edit_file: 'Edit',
    write_file: 'Write',
    move_file: 'Move',
    delete_file: 'Delete',
    run_command: 'Run',
    web_search: 'Search the web for',
    fetch_page: 'Fetch',
    search_memory: 'Recall',
    answer: 'Read its answer',
    proposal: 'Apply its changes',
  };
  const ranCommand = $derived(activity.some(({ tool, output }) => tool === 'run_command' && output));
  const failed = $derived(activity.filter(({ status }) => status === 'failed').length);
</script>

<details class="muted" open={live || ranCommand}>
  <summary>
    {activity.length === 1 ? '1 tool call' : `${String(activity.length)} tool calls`}{failed
      ? `, ${String(failed)} failed`
      : ''}
  </summary>
  <ul>
    {#each activity as { tool, subject, status, output }, index (index)}
      <li>
        <p>
          {#if status === 'running' && live}<span class="pulse"></span>{/if}
          {Object.hasOwn(verbs, tool) ? verbs[tool] : tool}
          {#if subject}<code>{subject}</code>{/if}
          {#if status === 'failed'}<span class="failed">failed</span>{/if}
        </p>
        {#if output}
          <!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrolling region must be reachable by keyboard) -->
          <div class="output" tabindex="0"><pre>{output}</pre></div>
        {/if}
      </li>
    {/each}
  </ul>
</details>

<style>
  details {
    font-size: var(--size-sm);
  }

  summary {
    width: fit-content;
    cursor: pointer;
  }

  ul {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-1);
    margin-top: var(--space-1);
    padding-left: var(--space-3);
    border-left: 2px solid var(--line);
    list-style: none;
    overflow-wrap: anywhere;
  }

  .failed {
    color: var(--danger);
  }
</style>
