<!-- @component Model output. It becomes elements that we choose, token by token, and is never parsed as HTML. -->
<script lang="ts">
  import { BlockReader } from './block-reader.ts';
  import { Paced } from './paced.svelte.ts';
  import Tokens from './Tokens.svelte';

  /** `endOnly` is for a pane that shows just the newest lines. */
  const {
    text,
    streaming = false,
    endOnly = false,
  }: { text: string; streaming?: boolean; endOnly?: boolean } = $props();

  /** Several times what a model writes in one reply. Drawing more as Markdown would freeze the page. */
  const longestDrawn = 200_000;
  const blocksPerFrame = 16;
  const reader = new BlockReader();
  const paced = new Paced(() => text);
  const shown = $derived(streaming ? paced.current : text);
  const drawn = $derived(shown.slice(0, longestDrawn));

  let reach = $state(blocksPerFrame);

  /** A long text that comes whole is drawn over several frames. */
  function reachFurther(blocks: number): (() => void) | undefined {
    if (endOnly || reach >= blocks) return undefined;
    const frame = requestAnimationFrame(() => (reach += blocksPerFrame));
    return (): void => cancelAnimationFrame(frame);
  }
</script>

<div class="markdown">
  <!-- Thousands of nested quotes overflow the parser's stack. -->
  <svelte:boundary>
    {const blocks = $derived(reader.read(drawn, streaming))}
    {const skipped = $derived(endOnly ? Math.max(0, blocks.length - blocksPerFrame) : 0)}
    <Tokens tokens={blocks.slice(skipped, skipped + reach)} {skipped} />
    <template {@attach () => reachFurther(blocks.length)}></template>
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
