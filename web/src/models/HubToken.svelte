<script lang="ts">
  import { operations } from '@orchestrator/proto';
  import { Attempts } from '../state/attempts.svelte.ts';
  import Failure from '../ui/Failure.svelte';
  import type { LocalModels } from './local-models.svelte.ts';

  const { page }: { page: LocalModels } = $props();

  const attempts = new Attempts();
  let token = $state('');

  async function save(event: Event, value: string): Promise<void> {
    event.preventDefault();
    if (await page.act(attempts, operations.set_hf_token, { token: value })) token = '';
  }
</script>

<p class="muted small" role="status">
  {page.library?.hfTokenSet ? 'A token is set.' : 'No token is set.'} Gated models need a
  <a href="https://huggingface.co/settings/tokens" target="_blank" rel="noreferrer">read token</a>, and their licence
  accepted.
</p>
<form class="field-row" onsubmit={(event) => save(event, token)}>
  <input
    class="field"
    type="password"
    autocomplete="off"
    bind:value={token}
    aria-label="Hugging Face token"
    placeholder="hf_…"
  />
  <button class="button" disabled={!token.trim()}>Save</button>
  {#if page.library?.hfTokenSet}<button class="button quiet" type="button" onclick={(event) => save(event, '')}>
      Clear
    </button>{/if}
</form>
<Failure problem={attempts.failure} />
