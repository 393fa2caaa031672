<script lang="ts">
  import { writeText } from 'clipboard-polyfill';
  import Check from '@lucide/svelte/icons/check';
  import Copy from '@lucide/svelte/icons/copy';

  interface Props {
    text: string;
    label: string;
    showLabel?: boolean;
  }

  const { text, label, showLabel = false }: Props = $props();
  let copied = $state(false);

  async function copy(): Promise<void> {
    // A page on a LAN address is no secure context, and has no `navigator.clipboard`.
    await writeText(text);
    copied = true;
    setTimeout(() => (copied = false), 1500);
  }
</script>

<button
  class={['button quiet', !showLabel && 'icon small']}
  title={showLabel ? text : label}
  aria-label={copied ? 'Copied' : label}
  onclick={copy}
>
  {#if copied}<Check size={15} />{:else}<Copy size={15} />{/if}
  {#if showLabel}{copied ? 'Copied' : label}{/if}
</button>
