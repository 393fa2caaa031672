<script lang="ts">
  import { type BackendDetails, type ChangedBackend, operations } from '@orchestrator/proto';
  import { Attempts } from '../state/attempts.svelte.ts';
  import { session } from '../state/session.svelte.ts';
  import Failure from '../ui/Failure.svelte';
  import Notice from '../ui/Notice.svelte';
  import Ticked from '../ui/Ticked.svelte';
  import BackendLogo from './BackendLogo.svelte';
  import EditBackend from './EditBackend.svelte';

  interface Props {
    backend: BackendDetails;
    onSaved: (backend: ChangedBackend) => void;
    onTested: () => void;
    onRemove: () => void;
  }

  const { backend, onSaved, onTested, onRemove }: Props = $props();

  const attempts = new Attempts();
  let editing = $state(false);
  let tested = $state<{ ok: boolean; text: string }>();
  const lacksKey = $derived(backend.needsKey && !backend.key);
  const facts = $derived(
    [
      backend.nickname && backend.id,
      backend.model,
      URL.parse(backend.baseUrl ?? '')?.host,
      backend.key && `key ${backend.key.masked}`,
    ].filter(Boolean),
  );

  async function test(): Promise<void> {
    if (attempts.busy) return;
    tested = undefined;
    await attempts.run(async () => {
      const { ok, backends, inference } = await session.client.call(operations.health_check, {
        backend: backend.id,
        mode: 'inference',
      });
      const seconds = ((inference?.durationMs ?? 0) / 1000).toFixed(2);
      const answer = `It answered in ${seconds} s${inference?.reply.trim() ? `: “${inference.reply.trim()}”` : '.'}`;
      tested = { ok, text: ok ? answer : (inference?.error ?? backends[0]?.reason ?? '') };
    });
    onTested();
  }

  function saved(changed: ChangedBackend): void {
    tested = undefined;
    onSaved(changed);
  }
</script>

<li aria-label={backend.id}>
  <div class="name">
    <BackendLogo {backend} />
    <div>
      <p class="actions">
        <span class="strong">{backend.nickname ?? backend.id}</span>
        <span class={['badge', backend.ready ? 'accent' : 'danger']}>{backend.ready ? 'Ready' : 'Not ready'}</span>
        {#if backend.local}<span class="badge">Local</span>{/if}
        {#if backend.discovered}<span class="badge">Discovered</span>{/if}
      </p>
      <p class="muted">{facts.join(' · ')}</p>
    </div>
  </div>
  <div class="actions">
    <button class="button small" onclick={test} title="Asks it to say OK. A cloud may charge for that.">Test</button>
    <button class="button small" aria-expanded={editing} onclick={() => (editing = !editing)}>
      {lacksKey ? 'Add a key' : 'Edit'}
    </button>
  </div>
  <div class="whole state" role="status">
    {#if attempts.busy}
      <p class="muted"><span class="pulse"></span> Waiting for its answer…</p>
    {:else if tested?.ok}
      <p>{tested.text}</p>
    {:else if tested}
      <Notice tone="danger" title="The test failed." lines={[tested.text]} />
    {:else if lacksKey}
      <p>
        It has no key yet. Add one here{backend.secretNames[0] ? `, or set ${backend.secretNames[0]} in .env` : ''}.
      </p>
    {:else if backend.reason}
      <p><Ticked text={backend.reason} /></p>
    {/if}
    <Failure problem={attempts.failure} />
  </div>
  {#if editing}<EditBackend {backend} onSaved={saved} {onRemove} onClose={() => (editing = false)} />{/if}
</li>

<style>
  .name {
    display: flex;
    align-items: center;
    gap: var(--space-3);

    .actions {
      row-gap: 0;
    }
  }

  .state {
    padding-left: calc(var(--space-6) + var(--space-3));
    overflow-wrap: anywhere;
  }
</style>
