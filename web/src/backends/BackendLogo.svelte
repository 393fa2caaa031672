<!-- @component A backend's logo, or its initial. -->
<script lang="ts" module>
  /** For as long as the listing that the backend is from, so that a long chat fetches each once. */
  const logos = new WeakMap<object, Promise<Blob>>();
</script>

<script lang="ts">
  import type { BackendStatus } from '@orchestrator/proto';
  import { session } from '../state/session.svelte.ts';
  import { showBlob } from '../ui/blobs.ts';

  const { backend, small = false }: { backend: Pick<BackendStatus, 'id' | 'nickname' | 'hasLogo'>; small?: boolean } =
    $props();

  let image = $state.raw<Blob>();

  // An <img> can send no token.
  $effect(() => {
    const asked = backend;
    if (asked.hasLogo && !logos.has(asked)) logos.set(asked, session.client.logo(asked.id));
    void Promise.resolve(logos.get(asked))
      .catch(() => undefined)
      .then((loaded) => {
        if (asked === backend) image = loaded;
      });
  });
</script>

{#if image}
  <img class={{ small }} alt="" {@attach showBlob(image)} />
{:else}
  <span class={['strong muted', { small }]} aria-hidden="true">
    {Array.from(backend.nickname ?? backend.id)[0]?.toUpperCase()}
  </span>
{/if}

<style>
  img,
  span {
    flex: none;
    width: var(--space-6);
    height: var(--space-6);
    border-radius: var(--radius-sm);
    object-fit: contain;
  }

  span {
    display: grid;
    place-items: center;
    background: var(--surface-hover);
  }

  .small {
    width: var(--space-5);
    height: var(--space-5);
  }
</style>
