<script lang="ts">
  import { operations, type Run } from '@orchestrator/proto';
  import { Attempts } from '../state/attempts.svelte.ts';
  import { catalog } from '../state/catalog.svelte.ts';
  import { pageHref, runHref } from '../state/route.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import Failure from '../ui/Failure.svelte';

  const attempts = new Attempts();
  const {
    workflows = [],
    specialists = [],
    writePolicy,
  } = $derived(catalog.current ?? { workflows: undefined, specialists: undefined, writePolicy: undefined });

  let choice = $state(new URLSearchParams(location.hash.split('?')[1]).get('run') ?? 'goal');
  let text = $state('');
  let folder = $state<string>();
  let testCommand = $state('');
  let gitTrail = $state(false);
  let fresh = $state(false);
  let localOnly = $state(false);

  const [kind = '', name = ''] = $derived(choice.split(/ (.*)/));
  const isTeam = $derived(kind === 'goal' || kind === 'plan');
  const cwd = $derived(folder ?? writePolicy?.defaultCwd ?? writePolicy?.allowedDirectories[0] ?? '');
  const about = $derived.by((): string => {
    if (isTeam)
      return 'A planner makes tasks, coders do them, and a reviewer judges each. All changes wait for one Approve.';
    if (kind === 'routed') return 'The specialists are chosen by the kind of task.';
    const workflow = kind === 'workflow' ? workflows.find(({ id }) => id === name) : undefined;
    if (workflow)
      return workflow.problem
        ? `It cannot run: ${workflow.problem}.`
        : `${workflow.description}: ${workflow.steps.slice(0, 12).join(', ')}.`;
    return specialists.find(({ id }) => id === name)?.description ?? '';
  });

  async function begin(): Promise<Run | undefined> {
    const { client } = session;
    const terms = { cwd, local_only: localOnly, wait: false };
    if (kind === 'workflow') return client.call(operations.run_workflow, { ...terms, workflow: name, task: text });
    if (kind === 'specialist') return client.call(operations.dispatch, { ...terms, specialist: name, task: text });
    if (kind === 'routed') return (await client.call(operations.route_task, { ...terms, task: text, run: true })).run;
    return client.call(operations.run_team, {
      ...terms,
      [kind]: text,
      fresh,
      test_command: testCommand.trim() || undefined,
      git_trail: gitTrail || undefined,
    });
  }

  function start(event: SubmitEvent): void {
    event.preventDefault();
    void attempts.run(async () => (location.hash = runHref((await begin())?.id ?? '')));
  }

  /** Unlike `file.text()`, a reader goes by the byte order mark. */
  function load(file: File | undefined): void {
    const reader = new FileReader();
    reader.onload = (): void => void (text = reader.result as string);
    if (file) reader.readAsText(file);
  }
</script>

<form onsubmit={start} aria-label="New run">
  <div class="actions">
    <select class="field" bind:value={choice} aria-label="What to run">
      <optgroup label="Team">
        <option value="goal">Team, from a goal</option><option value="plan">Team, from a plan</option>
      </optgroup>
      <optgroup label="Workflows">
        {#each workflows as { id } (id)}<option value="workflow {id}">{id}</option>{/each}
      </optgroup>
      <optgroup label="Specialists">
        <option value="routed">Whoever suits the task</option>
        {#each specialists as { id } (id)}<option value="specialist {id}">{id}</option>{/each}
      </optgroup>
    </select>
    <select class="field" bind:value={() => cwd, (picked: string) => (folder = picked)} aria-label="Folder">
      <option value="">No folder</option>
      {#each writePolicy?.allowedDirectories ?? [] as path (path)}<option>{path}</option>{/each}
    </select>
  </div>
  <p class="muted">{about}</p>
  <textarea
    class="field"
    bind:value={text}
    rows={kind === 'plan' ? 8 : 3}
    aria-label={kind === 'plan' ? 'Plan' : isTeam ? 'Goal' : 'Task'}
    placeholder={kind === 'plan' ? 'A plan in Markdown' : 'What should be done?'}></textarea>
  {#if kind === 'plan'}
    <label class="tick">
      Or read it from <input
        type="file"
        accept=".md,.markdown,.txt"
        onchange={({ currentTarget }) => load(currentTarget.files?.[0])}
      />
    </label>
  {/if}
  {#if isTeam}
    <input
      class="field"
      bind:value={testCommand}
      aria-label="Test command"
      placeholder="Test command. If you give none, the project's own waits for Approve"
      spellcheck="false"
    />
  {/if}
  <div class="actions last">
    <label class="tick"><input type="checkbox" bind:checked={localOnly} /> Local only</label>
    {#if isTeam}<label class="tick"><input type="checkbox" bind:checked={gitTrail} /> Git trail</label>{/if}
    {#if kind === 'plan'}<label class="tick">
        <input type="checkbox" bind:checked={fresh} /> Start over if it was run before
      </label>{/if}
    <button class="button primary" disabled={!text.trim() || (isTeam && !cwd) || attempts.busy}>Start</button>
  </div>
  {#if isTeam && !cwd && writePolicy}<p class="muted">
      A team needs a folder. <a href={pageHref('allowlist')}>Grant one</a>.
    </p>{/if}
  {#if catalog.current?.setupHelp}<p class="muted">No model is ready. <a href={pageHref('models')}>Get one</a>.</p>{/if}
  <Failure problem={attempts.failure} />
</form>

<style>
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-2);
    padding: var(--space-4);
    border: 1px solid var(--line);
    border-radius: var(--radius-md);
    font-size: var(--size-sm);
  }

  select {
    flex: 1 1 12rem;
  }

  textarea {
    padding-block: var(--space-2);
    resize: vertical;
  }

  input[type='file'] {
    min-width: 0;
  }

  .last {
    gap: var(--space-2) var(--space-4);

    button {
      margin-left: auto;
    }
  }
</style>
