<!-- @component One engine: whether it can run here, and the models that it keeps itself. -->
<script lang="ts">
  import { engineTitles, ollamaServerId, operations, sizeInWords, type Support } from '@orchestrator/proto';
  import { Attempts } from '../state/attempts.svelte.ts';
  import ConfirmDialog from '../ui/ConfirmDialog.svelte';
  import Failure from '../ui/Failure.svelte';
  import Ticked from '../ui/Ticked.svelte';
  import type { LocalModels } from './local-models.svelte.ts';

  const { support, page }: { support: Support; page: LocalModels } = $props();

  const attempts = new Attempts();
  let name = $state('');
  let doomed = $state<Support['models'][number]>();
  const { engine, usable, origin } = $derived(support);

  async function pull(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (await page.act(attempts, operations.download_local_model, { model_id: `ollama:${name.trim()}` })) name = '';
  }
</script>

<li aria-label={engineTitles[engine]}>
  <div>
    <p class="strong">{engineTitles[engine]}</p>
    <p class="muted"><Ticked text={support.note} /></p>
  </div>
  {#if !usable}
    <span class="badge">Cannot run here</span>
  {:else if engine === 'ollama' && !origin}
    <button
      class="button small"
      disabled={attempts.busy}
      onclick={() => page.act(attempts, operations.start_model, { model_id: ollamaServerId })}
    >
      Start Ollama
    </button>
  {/if}
  {#if engine === 'ollama' && origin}
    <form class="whole field-row" onsubmit={pull}>
      <input
        class="field"
        bind:value={name}
        aria-label="Model to pull"
        placeholder="A model of Ollama's, such as llama3.2"
      />
      <button class="button" disabled={!name.trim()}>Pull</button>
    </form>
  {/if}
  {#each support.models as model (model.id)}
    <div class="whole actions">
      <span class="kept">{model.name} <span class="muted">· {sizeInWords(model.weightsMiB)}</span></span>
      <button
        class="button small"
        aria-label="Start {model.name}"
        onclick={() => page.act(attempts, operations.start_model, { model_id: model.id })}
      >
        Start
      </button>
      {#if engine === 'lateinfer'}<button class="button quiet small" onclick={() => (doomed = model)}>
          Delete weights
        </button>{/if}
    </div>
  {/each}
  {#if attempts.failure}<div class="whole"><Failure problem={attempts.failure} /></div>{/if}
</li>

<ConfirmDialog
  bind:subject={doomed}
  title="Delete these weights?"
  consequence="“{doomed?.name}” is stopped and deleted from late-infer's folders, which Late uses too."
  action="Delete"
  onConfirm={(model: Support['models'][number]) =>
    page.act(attempts, operations.delete_late_infer, { model: model.name, confirm: true })}
/>

<style>
  .kept {
    flex: 1;
    min-width: 0;
    overflow-wrap: anywhere;
  }
</style>
