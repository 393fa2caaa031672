<script lang="ts">
  import { appSchema, appTitles, fileInWords } from '@orchestrator/proto';
  import { getAbortSignal, type Snippet } from 'svelte';
  import ConfirmDialog from '../ui/ConfirmDialog.svelte';
  import Failure from '../ui/Failure.svelte';
  import Page from '../ui/Page.svelte';
  import AppUpdate from './AppUpdate.svelte';
  import { type Offer, Updates } from './updates.svelte.ts';

  const { menu }: { menu: Snippet } = $props();

  const page = new Updates();
  const choices = [
    ...appSchema.options.map((app) => ({ label: appTitles[app], apps: [app] })),
    { label: 'both', apps: appSchema.options },
  ];
  let asked = $state.raw<Offer[]>();
  const files = $derived(asked?.map(({ file }) => fileInWords(file)).join(' and '));

  $effect(() => void page.follow(getAbortSignal()));
</script>

<Page title="Updates" {menu}>
  <p class="muted">GitHub is asked only when you check, and nothing is downloaded until you confirm.</p>
  <div class="actions">
    <button class={['button', !page.checked && 'primary']} disabled={page.attempts.busy} onclick={() => page.check()}>
      Check for updates
    </button>
    {#each page.checked ? choices : [] as { label, apps } (label)}
      {const offers = $derived(page.offers(...apps))}
      {#if offers.length === apps.length}<button
          class="button primary"
          disabled={page.attempts.busy}
          onclick={() => (asked = offers)}
        >
          Update {label}
        </button>{/if}
    {/each}
    {#if page.attempts.busy}<span class="muted small" role="status">Asking GitHub…</span>{/if}
  </div>
  <Failure problem={page.attempts.failure ?? page.unreachable} />
  {#each page.all as update (update.app)}<AppUpdate {update} {page} />{/each}
</Page>

<ConfirmDialog
  bind:subject={asked}
  title="Download to this computer?"
  consequence="{files}. A file is kept only if it matches its published SHA-256."
  action="Download"
  tone="primary"
  onConfirm={(offers: Offer[]) => page.download(offers)}
/>
