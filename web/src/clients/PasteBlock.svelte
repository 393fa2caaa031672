<script lang="ts">
  import CopyButton from '../ui/CopyButton.svelte';
  import Ticked from '../ui/Ticked.svelte';
  import type { Paste } from './set-ups.ts';

  const { instruction, label, text }: Paste = $props();
</script>

<p class="muted"><Ticked text={instruction} /></p>
<div>
  <pre><code>{text}</code></pre>
  <CopyButton {text} label="Copy {label}" />
</div>

<style>
  div {
    display: flex;
    align-items: start;
    gap: var(--space-2);
    padding: var(--space-2) var(--space-2) var(--space-2) var(--space-3);
    border: 1px solid var(--line);
    border-radius: var(--radius-md);
    background: var(--surface-sunken);
  }

  pre {
    flex: 1;
    align-self: center;
    min-width: 0;
    font: inherit;
    white-space: pre-wrap;
  }
</style>
