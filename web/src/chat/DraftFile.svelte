<script lang="ts">
  import FileText from '@lucide/svelte/icons/file-text';
  import X from '@lucide/svelte/icons/x';
  import { showBlob } from '../ui/blobs.ts';
  import { bytesInWords } from '../ui/sizes.ts';

  const { file, onRemove }: { file: File; onRemove: () => void } = $props();
</script>

<li class="file">
  {#if /^image\/(png|jpeg|webp|gif)$/.test(file.type)}<img alt="" {@attach showBlob(file)} />{:else}<FileText
      size={15}
    />{/if}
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
