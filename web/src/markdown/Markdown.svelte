<!-- @component Model output. It becomes elements that we choose, token by token, and is never parsed as HTML. -->
<script lang="ts">
  import { BlockReader } from './block-reader.ts';
  import { Paced } from './paced.svelte.ts';
  import Tokens from './Tokens.svelte';

  /** `inPane` shows a few lines at a time: the newest while they are written, and then those scrolled to. */
  const { text, streaming = false, inPane = false }: { text: string; streaming?: boolean; inPane?: boolean } = $props();

  /** Several times what a model writes in one reply. Drawing more as Markdown would freeze the page. */
  const longestDrawn = 200_000;
  const blocksPerFrame = 16;
  const reader = new BlockReader();
  const paced = new Paced(() => text);
  const shown = $derived(streaming ? paced.current : text);
  const drawn = $derived(shown.slice(0, longestDrawn));

  let reach = $state(blocksPerFrame);

  /** A long text that comes whole is drawn over several frames. */
  function reachFurther(end: HTMLElement, drawnSoFar: number): () => void {
    const further = (): void => void (reach = drawnSoFar + blocksPerFrame);
    if (!inPane) {
      const frame = requestAnimationFrame(further);
      return (): void => cancelAnimationFrame(frame);
    }
    const watch = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && further(),
    );
    watch.observe(end);
    return (): void => watch.disconnect();
  }
</script>

<div class="markdown">
  <!-- Thousands of nested quotes overflow the parser's stack. -->
  <svelte:boundary>
    {const blocks = $derived(reader.read(drawn, streaming))}
    {const skipped = $derived(inPane && streaming ? Math.max(0, blocks.length - blocksPerFrame) : 0)}
    <Tokens tokens={blocks.slice(skipped, skipped + reach)} {skipped} />
    {#if skipped + reach < blocks.length}<p {@attach (end: HTMLElement) => reachFurther(end, reach)}>&hellip;</p>{/if}
    {#if shown.length > longestDrawn}<p class="plain">{shown.slice(longestDrawn)}</p>{/if}
    {#snippet failed()}<p class="plain">{text}</p>{/snippet}
  </svelte:boundary>
</div>

<style>
  .markdown {
    overflow-wrap: anywhere;

    :global {
      :is(p, ul, ol, blockquote, hr, h2, h3, h4, h5, h6, .code-block, .table):not(:first-child) {
        margin-top: var(--space-3);
      }

      :is(h2, h3, h4, h5, h6) {
        font-size: var(--size-md);
        font-weight: 600;
        line-height: 1.35;

        &:not(:first-child) {
          margin-top: var(--space-5);
        }
      }

      :is(h2, h3) {
        font-size: var(--size-lg);
      }

      strong {
        font-weight: 600;
      }

      :is(ul, ol) {
        padding-left: var(--space-5);
      }

      li + li {
        margin-top: var(--space-1);
      }

      li.task {
        list-style: none;
      }

      a:not([href]) {
        color: inherit;
      }

      li::marker {
        color: var(--text-muted);
      }

      blockquote {
        padding-left: var(--space-4);
        border-left: 3px solid var(--line-strong);
        color: var(--text-muted);
      }

      hr {
        border: none;
        border-top: 1px solid var(--line);
      }

      .plain {
        white-space: pre-wrap;
      }

      .table {
        overflow-x: auto;
        overflow-wrap: normal;
      }

      table {
        width: 100%;
        border-collapse: collapse;
        font-size: var(--size-sm);
      }

      :is(th, td) {
        padding: var(--space-2) var(--space-3);
        border-bottom: 1px solid var(--line);
        text-align: start;
      }

      th {
        border-bottom-color: var(--line-strong);
        font-weight: 600;
      }
    }
  }
</style>
