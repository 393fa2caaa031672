<script lang="ts">
  import FileText from '@lucide/svelte/icons/file-text';
  import { type Attachment, isImage, operations } from '@orchestrator/proto';
  import { chat } from '../state/chat.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import { saveFile } from '../ui/blobs.ts';
  import { bytesInWords } from '../ui/sizes.ts';

  const { file }: { file: Attachment } = $props();

  const id = $derived(file.id);
  const data = $derived(session.client.call(operations.get_attachment, { attachment_id: id }).then(({ data }) => data));

  function save(): Promise<boolean> {
    return chat.attempts.run(async () =>
      saveFile(file.name, new Blob([Uint8Array.from(atob(await data), (byte) => byte.charCodeAt(0))])),
    );
  }
</script>

{#snippet named()}
  <button class="file" title="Save {file.name}" onclick={save}>
    <FileText size={15} />
    <span class="truncate">{file.name}</span>
    <span class="size muted">{bytesInWords(file.bytes)}</span>
  </button>
{/snippet}

<li>
  {#if isImage(file)}
    {#await data}
      <div class="image"></div>
    {:then data}
      <button class="image" title="Save {file.name}" onclick={save}>
        <img src="data:{file.mediaType};base64,{data}" alt={file.name} />
      </button>
    {:catch}
      {@render named()}
    {/await}
  {:else}
    {@render named()}
  {/if}
</li>

<style>
  li {
    max-width: 100%;
  }

  button {
    cursor: pointer;
  }

  .image {
    display: block;
    height: 9rem;
    padding: 0;
    border: none;
    background: none;
  }

  img {
    max-width: 100%;
    height: 100%;
    border: 1px solid var(--line);
    border-radius: var(--radius-md);
    object-fit: cover;
  }
</style>
