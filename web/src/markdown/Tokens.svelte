<script lang="ts">
  import { decodeHTMLStrict } from 'entities/decode';
  import type { MarkedToken, Token, Tokens as Kinds } from 'marked';
  import CodeBlock from './CodeBlock.svelte';
  import Formula from './Formula.svelte';
  import type { FormulaToken } from './read-blocks.ts';
  import { safeHref } from './safe-href.ts';
  import Tokens from './Tokens.svelte';

  /** `skipped` tokens came before these, which keep their elements as it rises. */
  const { tokens, skipped = 0 }: { tokens: Token[]; skipped?: number } = $props();
</script>

{#snippet row(cells: Kinds.TableCell[])}
  <tr>
    {#each cells as cell, index (index)}
      <svelte:element this={cell.header ? 'th' : 'td'} style:text-align={cell.align}>
        <Tokens tokens={cell.tokens} />
      </svelte:element>
    {/each}
  </tr>
{/snippet}

{#each tokens as (MarkedToken | FormulaToken)[] as token, index (skipped + index)}
  {#if token.type === 'text'}
    {#if token.tokens}<Tokens tokens={token.tokens} />{:else}{decodeHTMLStrict(token.raw)}{/if}
  {:else if token.type === 'paragraph'}
    <p dir="auto"><Tokens tokens={token.tokens} /></p>
  {:else if token.type === 'strong' || token.type === 'em' || token.type === 'del' || token.type === 'blockquote'}
    <svelte:element this={token.type}><Tokens tokens={token.tokens} /></svelte:element>
  {:else if token.type === 'heading'}
    <svelte:element this={`h${String(Math.min(token.depth + 1, 6))}`}><Tokens tokens={token.tokens} /></svelte:element>
  {:else if token.type === 'code'}
    <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0] ?? ''} />
  {:else if token.type === 'formula'}
    <Formula tex={token.tex} display={token.display} />
  {:else if token.type === 'codespan'}
    <code>{token.text}</code>
  {:else if token.type === 'list'}
    <svelte:element this={token.ordered ? 'ol' : 'ul'} start={token.ordered ? Number(token.start) : undefined}>
      {#each token.items as item, position (position)}<li class={{ task: item.task }} dir="auto">
          <Tokens tokens={item.tokens} />
        </li>{/each}
    </svelte:element>
  {:else if token.type === 'checkbox'}
    {token.checked ? '☑ ' : '☐ '}
  {:else if token.type === 'table'}
    <div class="table">
      <table>
        <thead>{@render row(token.header)}</thead>
        <tbody>
          {#each token.rows as cells, position (position)}{@render row(cells)}{/each}
        </tbody>
      </table>
    </div>
  {:else if token.type === 'link'}
    <a href={safeHref(token.href)} title={safeHref(token.href)} target="_blank" rel="noopener noreferrer external">
      <Tokens tokens={token.tokens} />
    </a>
  {:else if token.type === 'image'}
    <!-- Loading it would tell its host what the chat is about. -->
    <a href={safeHref(token.href)} title={safeHref(token.href)} target="_blank" rel="noopener noreferrer external">
      Image: {token.text || token.href}
    </a>
  {:else if token.type === 'br' || token.type === 'hr'}
    <svelte:element this={token.type} />
  {:else if token.type === 'html' && /^<br\s*\/?>$/i.test(token.raw)}
    <br />
  {:else if token.type === 'html'}
    <svelte:element this={token.block ? 'p' : 'span'} class="plain">{token.raw.trimEnd()}</svelte:element>
  {:else if token.type === 'escape'}
    {token.text}
  {/if}
{/each}
