<script lang="ts">
  import FileText from '@lucide/svelte/icons/file-text';
  import X from '@lucide/svelte/icons/x';
  import { bytesInWords } from '../ui/sizes.ts';

  const { file, onRemove }: { file: File; onRemove: () => void } = $props();

  function preview(image: HTMLImageElement): () => void {
    const url = (image.src = URL.createObjectURL(file));
    return (): void => URL.revokeObjectURL(url);
  }
</script>

<li class="file">
  {#if /^image\/(png|jpeg|webp|gif)$/.test(file.type)}<img alt="" {@attach preview} />{:else}<FileText size={15} />{/if}
  <span class="truncate">{file.name}</span>
  <span class="size muted">{bytesInWords(file.size)}</span>
  <button class="button quiet icon small" aria-label="Remove {file.name}" onclick={onRemove}><X size={14} /></button>
</li>

<style>
  img {
    width: 1.5rem;
    height: 1.5rem;
    border-radius: var(--radius-sm);
    object-fit: cover;
  }
</style>
