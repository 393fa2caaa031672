<script lang="ts">
  import { type BackendDetails, limits, operations } from '@orchestrator/proto';
  import { Attempts } from '../state/attempts.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import Failure from '../ui/Failure.svelte';

  const { backend }: { backend: BackendDetails } = $props();

  const attempts = new Attempts();
  let input = $state<HTMLInputElement>();

  function setLogo(image: string): Promise<boolean> {
    return attempts.run(() => session.client.call(operations.set_backend_logo, { id: backend.id, image }));
  }

  async function upload({ currentTarget }: { currentTarget: HTMLInputElement }): Promise<void> {
    // One byte past the limit is enough for the gateway to refuse it.
    const content = await currentTarget.files?.[0]?.slice(0, limits.logoBytes + 1).arrayBuffer();
    currentTarget.value = '';
    if (!content) return;
    // No bytes at all would mean "take it away".
    await setLogo(btoa(Array.from(new Uint8Array(content), (byte) => String.fromCharCode(byte)).join('') || ' '));
  }
</script>

<section>
  <div class="actions">
    <input type="file" accept="image/png,image/jpeg,image/webp" hidden bind:this={input} onchange={upload} />
    <button class="button small" type="button" onclick={() => input?.click()}>Choose a logo</button>
    {#if backend.hasLogo}<button class="button small" type="button" onclick={() => setLogo('')}>
        Remove the logo
      </button>{/if}
    <span class="muted">PNG, JPEG or WebP, up to 512 KiB. It applies at once.</span>
  </div>
  <Failure problem={attempts.failure} />
</section>

<style>
  section {
    display: grid;
    gap: var(--space-2);
  }

  span {
    font-size: var(--size-xs);
  }
</style>
