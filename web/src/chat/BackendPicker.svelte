<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import type { BackendStatus } from '@orchestrator/proto';
  import { DropdownMenu } from 'bits-ui';
  import { catalog } from '../state/catalog.svelte.ts';
  import { chat, type Choice } from '../state/chat.svelte.ts';
  import Ticked from '../ui/Ticked.svelte';

  interface Option extends Choice {
    label: string;
    detail: string;
    backend?: BackendStatus;
  }

  const auto: Option = { pin: 'auto', label: 'Auto', detail: 'The first backend that is ready, local ones first' };

  function optionsOf(backend: BackendStatus): Option[] {
    const { id: pin, ready, reason, nickname, modelChoices } = backend;
    const name = nickname ?? pin;
    if (!ready) return [{ pin, label: name, detail: reason ?? '', backend }];
    // A configured backend's own model is left unnamed, so that the thread follows a change to the config.
    const isImplied = (model: string): boolean =>
      model === backend.model && !(backend.discovered && modelChoices.length > 1);
    return modelChoices.map((model) => ({
      pin,
      model: isImplied(model) ? undefined : model,
      label: model,
      detail: name,
      backend,
    }));
  }

  const backends = $derived(catalog.current?.backends.toSorted((a, b) => Number(b.ready) - Number(a.ready)) ?? []);
  const options = $derived([auto, ...backends.flatMap(optionsOf)]);
  const forPin = $derived(options.filter(({ pin }) => pin === chat.choice.pin));
  const current = $derived(forPin.find(({ model }) => model === chat.choice.model) ?? forPin[0]);
</script>

<DropdownMenu.Root onOpenChange={(open) => open && void catalog.refresh()}>
  <DropdownMenu.Trigger
    class="button quiet"
    style="min-width: 0"
    aria-label="Backend: {current?.label ?? chat.choice.pin}"
  >
    <span class="current truncate">{current?.label ?? chat.choice.pin}</span>
    <ChevronDown size={15} />
  </DropdownMenu.Trigger>
  <DropdownMenu.Portal>
    <DropdownMenu.Content class="menu" align="start" sideOffset={4} collisionPadding={8}>
      <DropdownMenu.RadioGroup value={String(current && options.indexOf(current))} aria-label="Backend">
        {#each options as option, index (`${option.pin} ${option.label}`)}
          {const { pin, model, label, detail, backend } = $derived(option)}
          <DropdownMenu.RadioItem
            class="menu-item"
            value={String(index)}
            disabled={backend?.ready === false}
            onSelect={() => {
              chat.pick({ pin, model });
            }}
          >
            <span class="text">
              <span class="label truncate">{label}</span>
              <span class="detail muted"><Ticked text={detail} /></span>
            </span>
            {#if backend?.ready}<span class={['badge', backend.local && 'accent']}>
                {backend.local ? 'Local' : 'Remote'}
              </span>{/if}
            <Check size={15} visibility={option === current ? 'visible' : 'hidden'} />
          </DropdownMenu.RadioItem>
        {/each}
      </DropdownMenu.RadioGroup>
    </DropdownMenu.Content>
  </DropdownMenu.Portal>
</DropdownMenu.Root>

<style>
  .current {
    color: var(--text);
    font-size: var(--size-md);
    font-weight: 550;
  }

  .text {
    display: grid;
    flex: 1;
    min-width: 0;
  }

  .label {
    font-weight: 500;
  }

  .detail {
    font-size: var(--size-xs);
    overflow-wrap: anywhere;
  }
</style>
