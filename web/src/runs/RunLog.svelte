<script lang="ts">
  import { entryInWords, type LogEntry, logTypes, operations } from '@orchestrator/proto';
  import { Attempts } from '../state/attempts.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import { saveFile } from '../ui/blobs.ts';
  import Failure from '../ui/Failure.svelte';
  import { Current } from '../state/current.svelte.ts';

  const { runId }: { runId: string } = $props();

  const mostShown = 2000;
  const time = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hour12: false });
  const attempts = new Attempts();
  const log = new Current<LogEntry[]>(async (known = []) => {
    const entries = [...known];
    for (let more = true; more;) {
      const page = await session.client.call(operations.get_run_log, { run_id: runId, after: entries.at(-1)?.id });
      entries.push(...page.events);
      ({ more } = page);
    }
    return entries;
  });
  let type = $state('');
  const shown = $derived((log.value ?? []).filter((entry) => !type || entry.type === type).slice(-mostShown));

  async function save(): Promise<void> {
    saveFile(`run-${runId.slice(0, 8)}.jsonl`, await session.client.exportLog(runId));
  }
</script>

<div class="actions">
  <select class="field" bind:value={type} aria-label="Events to show">
    <option value="">All events</option>
    {#each logTypes as name (name)}<option>{name}</option>{/each}
  </select>
  <button class="button" onclick={() => attempts.run(save)}>Export JSON Lines</button>
</div>
<Failure problem={attempts.failure ?? log.failure} />
<!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrolling region must be reachable by keyboard) -->
<div class="output" tabindex="0" role="group" aria-label="Events">
  <pre>{shown.map((entry) => `${time.format(entry.at)}  ${entry.type.padEnd(8)}  ${entryInWords(entry)}`).join('\n') ||
      'None.'}</pre>
</div>

<style>
  .actions {
    margin-block: var(--space-2);
    font-size: var(--size-sm);
  }

  .output {
    max-height: 24rem;
  }
</style>
