<script lang="ts">
  import Folder from '@lucide/svelte/icons/folder';
  import { catalog } from '../state/catalog.svelte.ts';
  import { chat } from '../state/chat.svelte.ts';
  import { pageHref } from '../state/route.svelte.ts';
  import type { MenuItem } from '../ui/menu-item.ts';
  import Menu from '../ui/Menu.svelte';

  const policy = $derived(catalog.current?.writePolicy);
  const current = $derived(chat.folder ?? policy?.defaultCwd ?? '');
  const name = $derived(current.replace(/.*[/\\](?=.)/, '') || 'No folder');

  const items = (): MenuItem[] => [
    ...[...new Set([...(policy?.allowedDirectories ?? []), current, ''])].map((folder): MenuItem => ({
      label: folder || 'No folder',
      checked: folder === current,
      run: () => chat.pickFolder(folder),
    })),
    { label: 'Grant a folder…', run: () => (location.hash = pageHref('allowlist')) },
  ];
</script>

<Menu class="button quiet shrinks" label="Folder: {name}" {items}>
  <Folder size={15} /> <span class="truncate">{name}</span>
</Menu>
