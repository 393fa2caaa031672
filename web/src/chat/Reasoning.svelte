<script lang="ts">
  const { text, live }: { text: string; live: boolean } = $props();
</script>

<details class="muted" open={live}>
  <summary>Reasoning</summary>
  <div class={{ live }}><p>{text.trim()}</p></div>
</details>

<style>
  details {
    font-size: var(--size-sm);
  }

  summary {
    width: fit-content;
    cursor: pointer;
  }

  div {
    margin-top: var(--space-1);
    padding-left: var(--space-3);
    border-left: 2px solid var(--line);
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }

  /* Only the last few lines, while it is being written. */
  .live {
    display: flex;
    flex-direction: column-reverse;
    max-height: 4lh;
    overflow: hidden;
  }
</style>
