<script lang="ts">
  import type { GraphNode, RunDetail } from '@orchestrator/proto';
  import { figuresOfSteps } from './figures.ts';
  import { card, draw } from './layout.ts';
  import Status from './Status.svelte';

  interface Props {
    run: RunDetail;
    now: number;
    selected: string | undefined;
    onSelect: (task: string) => void;
  }

  const { run, now, selected, onSelect }: Props = $props();

  // As text, so that the layout is made again only when the shape changes.
  const shape = $derived(JSON.stringify(run.tasks.map(({ id, needs }) => ({ id, needs }))));
  const { width, height, corners, edges } = $derived(draw(JSON.parse(shape) as GraphNode[]));
  /** Beyond this, a graph made to fit could not be read, and the tasks are listed. */
  const smallestZoom = 0.7;
  let room = $state(Infinity);
  let asked = $state<boolean>();
  const zoom = $derived(Math.min(room / width, 1));
  const drawn = $derived(asked ?? zoom >= smallestZoom);
  const finished = $derived(run.tasks.filter(({ status }) => status === 'finished').length);
  const stepsByTask = $derived(Map.groupBy(run.steps, ({ task }) => task));
</script>

<div class="tasks" role="group" aria-label="Tasks" style:flex-basis="{Math.max(Math.min(width, 1000), 400)}px">
  <div class="head muted" bind:clientWidth={room}>
    {finished} of {run.tasks.length} finished
    <button class="button quiet small" onclick={() => (asked = !drawn)}>
      {drawn ? 'Show as a list' : 'Show as a graph'}
    </button>
  </div>
  <div class="frame">
    <div
      class={drawn ? 'canvas' : 'list'}
      style:--width="{width}px"
      style:--height="{height}px"
      style:--zoom={Math.max(zoom, smallestZoom)}
      style:--card-width="{card.width}px"
      style:--card-height="{card.height}px"
    >
      {#if drawn}<svg {width} {height} aria-hidden="true">
          {#each edges as edge, index (index)}<path d={edge} />{/each}
        </svg>{/if}
      {#each run.tasks as { id, title, status } (id)}
        {const steps = $derived(stepsByTask.get(id) ?? [])}
        {const last = $derived(steps.at(-1))}
        <button
          class={['card', status]}
          style:left="{corners.get(id)?.x ?? 0}px"
          style:top="{corners.get(id)?.y ?? 0}px"
          aria-pressed={id === selected}
          {title}
          onclick={() => onSelect(id)}
        >
          <span class="strong truncate">{id}</span>
          <span class="muted truncate">
            {#if status === 'running' && last}{last.role}{last.model ? ` · ${last.model}` : ''}
            {:else}{[...new Set(steps.flatMap(({ model }) => model ?? []))].join(', ') || title}{/if}
          </span>
          <span class="head"><span class="muted truncate">{figuresOfSteps(steps, now)}</span> <Status {status} /></span>
        </button>
      {/each}
    </div>
  </div>
</div>

<style>
  .tasks {
    flex-grow: 1;
    min-width: 0;
    padding: var(--space-2) var(--space-4) var(--space-4);
    border-radius: var(--radius-md);
    background: var(--surface-sunken);
    font-size: var(--size-xs);
  }

  .frame {
    max-height: 70dvh;
    overflow: auto;
  }

  .list {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(var(--card-width), 1fr));
    gap: var(--space-2);
    padding: var(--space-1);
  }

  .canvas {
    position: relative;
    width: var(--width);
    height: var(--height);
    margin-inline: auto;
    zoom: var(--zoom);

    .card {
      position: absolute;
      width: var(--card-width);
    }
  }

  path {
    fill: none;
    stroke: var(--line-strong);
    stroke-width: 1.5;
  }

  .card {
    height: var(--card-height);
    display: grid;
    align-content: start;
    grid-template-columns: minmax(0, 1fr);
    padding: var(--space-2) var(--space-3);
    border: 1px solid var(--line-strong);
    border-radius: var(--radius-md);
    background: var(--surface-raised);
    font-size: var(--size-xs);
    text-align: start;
    cursor: pointer;

    &:hover {
      background: var(--surface-hover);
    }

    &[aria-pressed='true'] {
      box-shadow: 0 0 0 2px var(--accent);
    }
  }

  .pending,
  .skipped {
    border-style: dashed;
  }

  .failed {
    border-color: var(--danger);
  }

  .running {
    border-color: var(--accent);
  }

  .head {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: var(--space-2);
  }

  .strong {
    font-size: var(--size-sm);
  }
</style>
