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
  const stepsByTask = $derived(Map.groupBy(run.steps, ({ task }) => task));
</script>

<div class="frame" role="group" aria-label="Tasks">
  <div class="canvas" style:width="{width}px" style:height="{height}px">
    <svg {width} {height} aria-hidden="true">
      {#each edges as edge, index (index)}<path d={edge} />{/each}
    </svg>
    {#each run.tasks as { id, title, status } (id)}
      {const steps = $derived(stepsByTask.get(id) ?? [])}
      {const last = $derived(steps.at(-1))}
      <button
        class={status}
        style:left="{corners.get(id)?.x ?? 0}px"
        style:top="{corners.get(id)?.y ?? 0}px"
        style:width="{card.width}px"
        style:height="{card.height}px"
        aria-pressed={id === selected}
        {title}
        onclick={() => onSelect(id)}
      >
        <span class="head"><span class="strong truncate">{id}</span> <Status {status} /></span>
        <span class="muted truncate">
          {#if status === 'running' && last}{last.role}{last.model ? ` · ${last.model}` : ''}
          {:else}{[...new Set(steps.flatMap(({ model }) => model ?? []))].join(', ') || title}{/if}
        </span>
        <span class="muted truncate">{figuresOfSteps(steps, now)}</span>
      </button>
    {/each}
  </div>
</div>

<style>
  .frame {
    max-height: 75dvh;
    padding: var(--space-4);
    overflow: auto;
    border-radius: var(--radius-md);
    background: var(--surface-sunken);
  }

  .canvas {
    position: relative;
    margin-inline: auto;
  }

  path {
    fill: none;
    stroke: var(--line-strong);
    stroke-width: 1.5;
  }

  button {
    position: absolute;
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

  .running {
    border-color: var(--accent);
  }

  .head {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: var(--space-2);
    margin-bottom: var(--space-1);
  }

  .strong {
    font-size: var(--size-sm);
  }
</style>
