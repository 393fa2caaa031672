<script lang="ts">
  import { type Fit, type Hardware, type Instance, sizeInWords } from '@orchestrator/proto';

  type Taker = Pick<Instance, 'gpus' | 'ramMiB'>;

  interface Props {
    hardware: Hardware;
    instances: Instance[];
    preview?: Fit | undefined;
    /** It stays in view while a choice further down changes it. */
    sticky?: boolean;
  }

  const { hardware, instances, preview, sticky = false }: Props = $props();

  const onCard = ({ gpus }: Taker, card: number): number => gpus.find(({ index }) => index === card)?.mib ?? 0;
  const pools = $derived([
    ...hardware.gpus.map(({ name, index, vramMiB, freeMiB, unified }) => ({
      name,
      totalMiB: vramMiB,
      freeMiB,
      shareOf: (taker: Taker) => onCard(taker, index) + (unified ? taker.ramMiB : 0),
    })),
    ...(hardware.gpus.some(({ unified }) => unified)
      ? []
      : [
          {
            name: 'RAM',
            totalMiB: hardware.ramMiB,
            freeMiB: hardware.ramFreeMiB,
            shareOf: ({ ramMiB }: Taker) => ramMiB,
          },
        ]),
  ]);
</script>

<div class={['pools', { sticky }]} role="group" aria-label="Memory">
  {#each pools as { name, totalMiB, freeMiB, shareOf }, index (index)}
    {const ours = $derived(instances.reduce((sum, instance) => sum + shareOf(instance), 0))}
    {const others = $derived(Math.max(0, totalMiB - freeMiB - ours))}
    {const added = $derived(preview ? shareOf(preview) : 0)}
    {const width = (mib: number): string => `${String((100 * mib) / totalMiB)}%`}
    <div>
      <p>
        <span class="name">{name}</span>
        <span class="muted">
          {#if ours}{sizeInWords(ours)} loaded ·{/if}
          {#if added}<span class="adds">+{sizeInWords(added)}</span> ·{/if}
          {sizeInWords(totalMiB - others - ours)} free of {sizeInWords(totalMiB)}
        </span>
      </p>
      <div class="bar">
        <span class="others" style:width={width(others)} title="Other programs"></span>
        {#each instances.filter(shareOf) as instance (instance.backend)}
          <span class="ours" style:width={width(shareOf(instance))} title={instance.backend}></span>
        {/each}
        <span class={['added', { over: preview?.verdict === 'too_big' }]} style:width={width(added)}></span>
      </div>
    </div>
  {/each}
</div>

<style>
  .pools {
    display: grid;
    gap: var(--space-2);
    font-size: var(--size-sm);
  }

  .sticky {
    position: sticky;
    top: 0;
    z-index: 1;
    padding-block: var(--space-2);
    background: var(--surface);
  }

  p {
    display: flex;
    flex-wrap: wrap;
    justify-content: space-between;
    column-gap: var(--space-3);
  }

  .name,
  .adds {
    font-weight: 550;
  }

  .adds {
    color: var(--accent);
  }

  .bar {
    display: flex;
    gap: 1px;
    height: 0.625rem;
    overflow: hidden;
    border-radius: var(--radius-sm);
    background: var(--surface-hover);

    span {
      flex: none;
      transition: width 200ms;
    }
  }

  .others {
    background: var(--line-strong);
  }

  .ours {
    background: var(--accent);
  }

  .added {
    background: repeating-linear-gradient(135deg, var(--stripe, var(--accent)) 0 3px, transparent 3px 6px);
  }

  .over {
    --stripe: var(--danger);
  }
</style>
