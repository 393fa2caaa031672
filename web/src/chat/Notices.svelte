<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { catalog } from '../state/catalog.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import Notice from '../ui/Notice.svelte';
  import { forPeople } from '../ui/wording.ts';

  const mostLines = 4;
  const config = $derived(catalog.current?.config);
</script>

{#if config?.errors.length}
  <Notice
    tone="danger"
    title="The config has an error. The last good one stays in force."
    lines={config.errors.slice(0, mostLines)}
  />
{:else if config?.warnings.length && !chat.thread}
  <Notice tone="warning" title="Part of the config is ignored." lines={config.warnings.slice(0, mostLines)} />
{/if}
{#if chat.offline}
  <Notice tone="warning" title="{chat.offline.error} Reconnecting…" lines={[forPeople(chat.offline.nextStep)]} />
{:else if chat.attempts.failure}
  <Notice tone="danger" title={chat.attempts.failure.error} lines={[forPeople(chat.attempts.failure.nextStep)]}>
    <button class="button quiet icon small" aria-label="Dismiss" onclick={() => (chat.attempts.failure = undefined)}>
      <X size={15} />
    </button>
  </Notice>
{/if}
