<!-- @component What the pages of specialists and workflows share. -->
<script lang="ts">
  import { type Definitions, operations } from '@orchestrator/proto';
  import type { Snippet } from 'svelte';
  import BrokenConfig from '../config/BrokenConfig.svelte';
  import { catalog } from '../state/catalog.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import { Current } from '../state/current.svelte.ts';
  import { pageHref } from '../state/route.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import Failure from '../ui/Failure.svelte';
  import Notice from '../ui/Notice.svelte';
  import Page from '../ui/Page.svelte';

  type OnSaved = (definitions: Definitions) => void;

  interface Props {
    title: string;
    about: string;
    addLabel: string;
    menu: Snippet;
    newForm: Snippet<[Definitions, OnSaved, onClose: () => void]>;
    rows: Snippet<[Definitions, OnSaved]>;
  }

  const { title, about, addLabel, menu, newForm, rows }: Props = $props();

  const current = new Current(() => session.client.call(operations.list_definitions, {}));
  const onSaved: OnSaved = (saved) => void (current.value = saved);
  let adding = $state(false);
</script>

<Page {title} {menu}>
  <p class="muted">{about}</p>
  <div class="actions">
    <button class={['button', !adding && 'primary']} aria-expanded={adding} onclick={() => (adding = !adding)}>
      {addLabel}
    </button>
  </div>
  <Failure problem={chat.offline ?? current.failure} />
  <BrokenConfig />
  {#if catalog.current?.setupHelp}
    <Notice tone="warning" title="No backend is ready, so none of these can run yet.">
      <a class="button small" href={pageHref('backends')}>Add one</a>
    </Notice>
  {/if}
  {#if current.value}
    {#if adding}{@render newForm(current.value, onSaved, () => (adding = false))}{/if}
    <ul class="rows" aria-label={title}>{@render rows(current.value, onSaved)}</ul>
  {:else if !current.failure}
    <p class="small muted"><span class="pulse"></span> Reading the config…</p>
  {/if}
</Page>
