<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import { DropdownMenu } from 'bits-ui';
  import { tick } from 'svelte';
  import type { MenuItem } from './menu-item.ts';
  import Ticked from './Ticked.svelte';

  const {
    anchor,
    label: name,
    items,
    onClose,
  }: { anchor: HTMLElement; label: string; items: MenuItem[]; onClose: () => void } = $props();

  async function choose({ run, unfolds }: MenuItem): Promise<void> {
    const chosen = document.activeElement;
    if (!unfolds) onClose();
    run();
    await tick();
    if (unfolds) chosen?.scrollIntoView({ block: 'start' });
  }
</script>

<DropdownMenu.Root bind:open={() => true, onClose}>
  <DropdownMenu.Content
    class="menu"
    customAnchor={anchor}
    aria-label={name}
    align="start"
    sideOffset={4}
    collisionPadding={8}
    preventScroll={false}
    onCloseAutoFocus={(event) => event.preventDefault()}
    onInteractOutside={(event) => anchor.contains(event.target as Node) && event.preventDefault()}
  >
    {#each items as item, index (`${String(index)} ${item.label}`)}
      {const { label, detail, badge, checked, disabled = false, unfolds } = $derived(item)}
      <DropdownMenu.Item {disabled} textValue={label} closeOnSelect={false} onSelect={() => choose(item)}>
        {#snippet child({ props })}
          <div
            {...props}
            class={['menu-item', unfolds && 'muted']}
            role={checked === undefined ? 'menuitem' : 'menuitemradio'}
            aria-checked={checked}
          >
            <span class="text">
              <span class={{ strong: detail }}>{label}</span>
              {#if detail}<span class="detail muted"><Ticked text={detail} /></span>{/if}
            </span>
            {#if badge}<span class={['badge', { accent: badge.accent }]}>{badge.text}</span>{/if}
            {#if checked !== undefined}<Check size={15} visibility={checked ? 'visible' : 'hidden'} />{/if}
          </div>
        {/snippet}
      </DropdownMenu.Item>
    {/each}
  </DropdownMenu.Content>
</DropdownMenu.Root>

<style>
  .text {
    display: grid;
    flex: 1;
    min-width: 0;
    overflow-wrap: anywhere;
  }

  .detail {
    font-size: var(--size-xs);
  }
</style>
