<!-- @component Each part asks its own service, so that one that is down leaves the others working. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import Page from '../ui/Page.svelte';
  import Engines from './Engines.svelte';
  import Services from './Services.svelte';
  import Usage from './Usage.svelte';
  import Waiting from './Waiting.svelte';

  const { menu }: { menu: Snippet } = $props();
</script>

<Page title="Overview" {menu} wide>
  <Services />
  <div class="pair">
    <Engines />
    <Waiting />
  </div>
  <Usage />
</Page>

<style>
  .pair {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr));
    gap: var(--space-4);
  }
</style>
