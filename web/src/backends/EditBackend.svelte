<script lang="ts">
  import { type BackendDetails, type ChangedBackend, hasAddress, isLoopback, operations } from '@orchestrator/proto';
  import { untrack } from 'svelte';
  import { pageHref } from '../state/route.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import EditForm from '../ui/EditForm.svelte';
  import Field from '../ui/Field.svelte';
  import Notice from '../ui/Notice.svelte';
  import LogoPicker from './LogoPicker.svelte';

  interface Props {
    backend: BackendDetails;
    onSaved: (backend: ChangedBackend) => void;
    onRemove: () => void;
    onClose: () => void;
  }

  const { backend, onSaved, onRemove, onClose }: Props = $props();

  const sources = {
    'secrets.env': 'saved here',
    '.env': 'from .env',
    environment: 'from the environment',
    config: 'written in the config',
  };
  const initial = untrack(() => {
    const { nickname = '', model = '', baseUrl = '' } = backend;
    return { nickname, model, baseUrl };
  });
  const form = $state({ ...initial });
  let typedModel = $state('');
  let key = $state('');
  let dropKey = $state(false);
  /** The host that the owner has agreed to send the key to. */
  let agreedHost = $state<string>();

  const isServer = $derived(hasAddress(backend.type) && !backend.onDemand);
  const newHost = $derived.by(() => {
    const origin = URL.parse(form.baseUrl)?.origin;
    return origin === URL.parse(initial.baseUrl)?.origin ? undefined : origin;
  });
  const staysLocal = $derived(backend.local && (!newHost || isLoopback(newHost)));
  let local = $derived(staysLocal);
  const keyHint = $derived(
    backend.key
      ? `${backend.key.masked}, ${sources[backend.key.source]}${backend.key.name ? ` as ${backend.key.name}` : ''}. Paste another to replace it.`
      : 'None is set. It is saved on this computer, and never shown again.',
  );

  /** Only what was changed is sent, so that a `${NAME}` in the config stays. */
  function changed<Name extends keyof typeof initial>(name: Name): (typeof initial)[Name] | undefined {
    return form[name] === initial[name] ? undefined : form[name];
  }

  async function save(): Promise<void> {
    onSaved(
      await session.client.call(operations.update_backend, {
        id: backend.id,
        nickname: changed('nickname'),
        model: (form.model ? changed('model') : typedModel.trim()) || undefined,
        base_url: changed('baseUrl'),
        local: local === staysLocal ? undefined : local,
        key: key.trim() || (dropKey ? '' : undefined),
        send_key: newHost === undefined ? undefined : agreedHost === newHost,
      }),
    );
  }
</script>

<EditForm
  label="Edit {backend.id}"
  {save}
  {onClose}
  first={backend.needsKey && !backend.key ? '[type=password]' : undefined}
>
  <Field label="Nickname">
    {#snippet children(control)}<input
        {...control}
        bind:value={form.nickname}
        maxlength="48"
        placeholder={backend.id}
      />{/snippet}
  </Field>
  {#if backend.type !== 'http' && !backend.onDemand}
    <Field label="Model">
      {#snippet children(control)}
        <select {...control} bind:value={form.model}>
          {#each new Set(backend.modelChoices.toSorted()) as model (model)}<option>{model}</option>{/each}
          <option value="">Another, by name…</option>
        </select>
        {#if !form.model}<input
            class="field"
            bind:value={typedModel}
            aria-label="Name of the model"
            spellcheck="false"
          />{/if}
      {/snippet}
    </Field>
  {/if}
  {#if isServer}
    <Field label="Address" whole>
      {#snippet children(control)}<input {...control} type="url" required bind:value={form.baseUrl} />{/snippet}
    </Field>
  {/if}
  {#if newHost && backend.key && !key.trim() && !dropKey}
    <section class="move">
      <Notice
        tone="warning"
        title="{newHost} is another host."
        lines={[`The key ${backend.key.masked} is taken off this backend, unless you send it there.`]}
      />
      <label class="tick">
        <input
          type="checkbox"
          bind:checked={() => agreedHost === newHost, (on: boolean) => (agreedHost = on ? newHost : undefined)}
        />
        Send the key to {newHost}
      </label>
    </section>
  {/if}
  {#if isServer || backend.type === 'cursor'}
    <Field label="API key" hint={keyHint} whole>
      {#snippet children(control)}<input
          {...control}
          type="password"
          autocomplete="off"
          bind:value={key}
          disabled={dropKey}
        />{/snippet}
    </Field>
    {#if (backend.key?.source === 'secrets.env' || backend.key?.source === 'config') && !key && (dropKey || !newHost)}
      <label class="tick"><input type="checkbox" bind:checked={dropKey} /> Remove the key</label>
    {/if}
  {/if}
  {#if isServer && !(backend.needsKey && !backend.local && !newHost)}
    <label class="tick">
      <input type="checkbox" bind:checked={local} /> It runs on a machine of mine, and may see local-only chats
    </label>
  {/if}
  <LogoPicker {backend} />
  {#snippet more()}
    {#if backend.onDemand}
      <a href={pageHref('models')}>More under Local models</a>
    {:else if !backend.discovered}
      <button class="button quiet" type="button" onclick={onRemove}>Remove the backend</button>
    {/if}
  {/snippet}
</EditForm>

<style>
  .move {
    display: grid;
    gap: var(--space-2);
    overflow-wrap: anywhere;
  }
</style>
