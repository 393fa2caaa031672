<!-- @component A backend's logo, or its initial. -->
<script lang="ts">
  import type { BackendStatus } from '@orchestrator/proto';
  import { getAbortSignal } from 'svelte';
  import { session } from '../state/session.svelte.ts';

  const { backend }: { backend: Pick<BackendStatus, 'id' | 'nickname' | 'hasLogo'> } = $props();

  const pixels = 96;
  let image = $state.raw<ImageBitmap>();

  $effect(() => {
    const outdated = getAbortSignal();
    const loading = backend.hasLogo
      ? session.client.logo(backend.id).then(createImageBitmap)
      : Promise.resolve(undefined);
    void loading
      .catch(() => undefined)
      .then((loaded) => {
        if (!outdated.aborted) image = loaded;
      });
  });

  // An <img> can send no token, and the content security policy allows it no blob.
  function draw(canvas: HTMLCanvasElement): void {
    const context = canvas.getContext('2d');
    if (!context || !image) return;
    const scale = pixels / Math.max(image.width, image.height);
    const [width, height] = [image.width * scale, image.height * scale];
    context.clearRect(0, 0, pixels, pixels);
    context.imageSmoothingQuality = 'high';
    context.drawImage(image, (pixels - width) / 2, (pixels - height) / 2, width, height);
  }
</script>

{#if image}
  <canvas width={pixels} height={pixels} aria-hidden="true" {@attach draw}></canvas>
{:else}
  <span class="strong muted" aria-hidden="true">{Array.from(backend.nickname ?? backend.id)[0]?.toUpperCase()}</span>
{/if}

<style>
  canvas,
  span {
    flex: none;
    width: var(--space-6);
    height: var(--space-6);
    border-radius: var(--radius-sm);
  }

  span {
    display: grid;
    place-items: center;
    background: var(--surface-hover);
  }
</style>
