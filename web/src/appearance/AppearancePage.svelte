<script lang="ts">
  import type { Snippet } from 'svelte';
  import { shortcuts } from '../keyboard/shortcuts.ts';
  import { liveSpeed, theme } from '../state/preferences.svelte.ts';
  import Page from '../ui/Page.svelte';

  const { menu }: { menu: Snippet } = $props();

  const themeNames = { system: 'As the system', light: 'Light', dark: 'Dark' };
  const keys = [
    ...shortcuts,
    { label: 'Send', keys: 'Enter' },
    { label: 'New line', keys: 'Shift+Enter' },
    { label: 'Stop the reply', keys: 'Escape' },
    { label: 'Edit your last message, from an empty composer', keys: '↑' },
  ];
</script>

<Page title="Theme and chat" {menu}>
  <p class="muted">These are kept in this browser alone.</p>
  <h2 id="theme">Theme</h2>
  <div class="themes" role="radiogroup" aria-labelledby="theme">
    {#each theme.options as option (option)}
      <label class="tick">
        <input type="radio" name="theme" value={option} bind:group={theme.value} />
        {themeNames[option]}
      </label>
    {/each}
  </div>

  <h2>Chat</h2>
  <div>
    <label class="tick">
      <input type="checkbox" bind:checked={() => liveSpeed.value === 'on', () => liveSpeed.cycle()} />
      Show tokens/s while a reply is written
    </label>
    <p class="small muted">That is an estimate from the text. A finished reply always has its measured figures.</p>
  </div>

  <h2>Keyboard</h2>
  <ul class="rows" aria-label="Shortcuts">
    {#each keys as { label, keys: combination } (label)}
      <li><span>{label}</span> <kbd>{combination}</kbd></li>
    {/each}
  </ul>
</Page>

<style>
  .themes {
    display: flex;
    flex-wrap: wrap;
    gap: var(--space-2) var(--space-5);
    accent-color: var(--accent);
  }
</style>
