<script lang="ts">
  import CopyButton from '../ui/CopyButton.svelte';

  const { name, secret, lanUrl }: { name: string; secret: string; lanUrl: string | undefined } = $props();

  const fields = $derived([
    { label: 'Key', value: secret, hint: 'As an API key, or as a Bearer token' },
    { label: 'MCP URL', value: `${location.origin}/mcp/${secret}`, hint: 'For Late. It holds the key' },
    ...(lanUrl && !lanUrl.startsWith(location.origin)
      ? [{ label: 'LAN URL', value: lanUrl, hint: 'For Late on another computer' }]
      : []),
    { label: 'OpenAI base URL', value: `${location.origin}/v1`, hint: 'With the model auto, debate or a backend' },
  ]);
</script>

<section aria-label="New key">
  <p role="status"><strong>The key for “{name}” is shown this once.</strong> Copy it now.</p>
  {#each fields as { label, value, hint } (label)}
    <div>
      <p class="label">{label} <span class="muted">{hint}</span></p>
      <p class="value"><code>{value}</code> <CopyButton text={value} label="Copy {label}" /></p>
    </div>
  {/each}
</section>

<style>
  section {
    display: grid;
    gap: var(--space-3);
    padding: var(--space-4);
    border: 1px solid var(--accent);
    border-radius: var(--radius-md);
    font-size: var(--size-sm);
    overflow-wrap: anywhere;
  }

  .label {
    font-weight: 550;

    span {
      margin-left: var(--space-1);
      font-weight: normal;
    }
  }

  .value {
    display: flex;
    align-items: center;
    gap: var(--space-2);
  }
</style>
