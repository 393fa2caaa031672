<script lang="ts">
  import {
    backendPresets,
    type ChangedBackend,
    hasAddress,
    operations,
    type PresetName,
    presetNames,
  } from '@orchestrator/proto';
  import { session } from '../state/session.svelte.ts';
  import EditForm from '../ui/EditForm.svelte';
  import Field from '../ui/Field.svelte';

  const { onAdded, onClose }: { onAdded: (backend: ChangedBackend) => void; onClose: () => void } = $props();

  const groups = { cloud: 'Cloud', local: 'On this computer', other: 'Other' };
  let name = $state<PresetName>('openai');
  let form = $state(blank());
  const preset = $derived(backendPresets[name]);
  const asksAddress = $derived(hasAddress(preset.type) && preset.group !== 'cloud');

  /** What was typed for one provider, its key above all, is not for the next. */
  function blank(baseUrl = ''): Record<'key' | 'id' | 'model' | 'baseUrl', string> & { local: boolean } {
    return { key: '', id: '', model: '', baseUrl, local: false };
  }

  async function save(): Promise<void> {
    onAdded(
      await session.client.call(operations.add_backend, {
        preset: name,
        key: form.key,
        id: form.id.trim() || undefined,
        model: form.model,
        base_url: asksAddress ? form.baseUrl : undefined,
        local: form.local || undefined,
      }),
    );
  }
</script>

<EditForm label="New backend" action="Add" busyText="Asking for its models…" {save} {onClose}>
  <Field label="Provider">
    {#snippet children(control)}
      <select {...control} bind:value={name} onchange={() => (form = blank(preset.baseUrl))}>
        {#each Object.entries(groups) as [group, label] (group)}
          <optgroup {label}>
            {#each presetNames.filter((one) => backendPresets[one].group === group) as one (one)}
              <option value={one}>{backendPresets[one].label}</option>
            {/each}
          </optgroup>
        {/each}
      </select>
    {/snippet}
  </Field>
  <Field label="Name">
    {#snippet children(control)}<input
        {...control}
        bind:value={form.id}
        placeholder={name}
        spellcheck="false"
      />{/snippet}
  </Field>
  {#if asksAddress}
    <Field label="Address" whole>
      {#snippet children(control)}
        <input {...control} type="url" required bind:value={form.baseUrl} placeholder="http://127.0.0.1:4000/v1" />
      {/snippet}
    </Field>
  {/if}
  {#if preset.type !== 'claude-cli'}
    <Field
      label="API key"
      hint={preset.keyPage ? 'Saved on this computer, and never shown again.' : 'Only if the server wants one.'}
    >
      {#snippet children(control)}<input
          {...control}
          type="password"
          autocomplete="off"
          bind:value={form.key}
        />{/snippet}
    </Field>
  {/if}
  <Field label="Model" hint="Leave it empty to have one picked. You can change it later.">
    {#snippet children(control)}<input {...control} bind:value={form.model} spellcheck="false" />{/snippet}
  </Field>
  {#if name === 'custom'}
    <label class="tick whole">
      <input type="checkbox" bind:checked={form.local} /> It runs on a machine of mine, and may see local-only chats
    </label>
  {/if}
  {#if preset.type === 'claude-cli'}<p class="muted">
      Claude Code must be installed and signed in on this computer.
    </p>{/if}
  {#snippet more()}
    {#if preset.keyPage}<a href={preset.keyPage} target="_blank" rel="noreferrer">Get a key from {preset.label}</a>{/if}
  {/snippet}
</EditForm>
