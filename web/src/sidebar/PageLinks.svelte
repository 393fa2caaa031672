<script lang="ts">
  import { type PageEntry, pageList } from '../pages.ts';
  import { approvals } from '../state/approvals.svelte.ts';
  import { pageHref, route } from '../state/route.svelte.ts';

  const { group, onNavigate }: { group: PageEntry['group']; onNavigate: (() => void) | undefined } = $props();
</script>

{#each pageList.filter(([, entry]) => entry.group === group) as [page, { label, Icon }] (page)}
  <a
    class="button quiet nav"
    href={pageHref(page)}
    aria-current={route.page === page ? 'page' : undefined}
    onclick={onNavigate}
  >
    <Icon size={15} />
    {label}
    {#if page === 'approvals' && approvals.pending?.length}
      <span class="badge accent">{approvals.pending.length}</span>
    {/if}
  </a>
{/each}
