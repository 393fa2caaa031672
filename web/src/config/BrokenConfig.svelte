<!-- @component Says so when the config has an error, which also keeps any form from saving. -->
<script lang="ts">
  import { catalog } from '../state/catalog.svelte.ts';
  import { pageHref } from '../state/route.svelte.ts';
  import Notice from '../ui/Notice.svelte';

  const errors = $derived(catalog.current?.config?.errors ?? []);
</script>

{#if errors.length > 0}
  <Notice tone="danger" title="The config has an error, so the last good one is in force." lines={errors.slice(0, 3)}>
    <a class="button small" href={pageHref('config')}>Mend it</a>
  </Notice>
{/if}
