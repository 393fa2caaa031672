<script lang="ts">
  import CopyButton from '../ui/CopyButton.svelte';
  import { highlight, type Span } from './highlight.ts';

  const { code, language }: { code: string; language: string } = $props();

  let done = $state.raw({ code: '', language: '', spans: [] as Span[] });
  let working = $state(false);
  // While it grows, the part that is coloured stays so and the rest follows plain.
  const spans: Span[] = $derived(
    code.startsWith(done.code) ? [...done.spans, { text: code.slice(done.code.length) }] : [{ text: code }],
  );

  $effect(() => {
    if (working || (done.code === code && done.language === language)) return;
    const job = { code, language };
    working = true;
    void highlight(job).then((spans) => ([done, working] = [{ ...job, spans }, false]));
  });
</script>

<div class="code-block">
  <div class="bar muted">
    <span class="truncate">{language || 'text'}</span><CopyButton text={code} label="Copy code" />
  </div>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrolling region must be reachable by keyboard) -->
  <pre tabindex="0"><code
      >{#each spans as { text, kind }, index (index)}<span class={kind}>{text}</span>{/each}</code
    ></pre>
</div>

<style>
  .code-block {
    border: 1px solid var(--line);
    border-radius: var(--radius-md);
    background: var(--surface-sunken);
  }

  .bar {
    display: flex;
    align-items: center;
    justify-content: space-between;
    padding: var(--space-1) var(--space-1) 0 var(--space-4);
    font-size: var(--size-xs);
  }

  pre {
    padding: var(--space-1) var(--space-4) var(--space-4);
    overflow-x: auto;
    font: inherit;
    line-height: 1.5;
  }
</style>
