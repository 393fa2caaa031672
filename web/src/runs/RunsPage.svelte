<script lang="ts">
  import type { Snippet } from 'svelte';
  import { route } from '../state/route.svelte.ts';
  import RunList from './RunList.svelte';
  import RunPage from './RunPage.svelte';

  const { menu }: { menu: Snippet } = $props();
</script>

{#each route.runId ? [route.runId] : [] as id (id)}<RunPage {menu} {id} />{:else}<RunList {menu} />{/each}
