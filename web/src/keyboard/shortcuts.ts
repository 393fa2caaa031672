const modifier = /Mac|iPad|iPhone/.test(navigator.userAgent) ? '⌘' : 'Ctrl';

export const shortcuts = [
  { name: 'palette', label: 'Search and commands', keys: `${modifier}+K` },
  { name: 'newChat', label: 'New chat', keys: `${modifier}+Shift+O` },
  { name: 'previousChat', label: 'Previous chat', keys: 'Alt+↑' },
  { name: 'nextChat', label: 'Next chat', keys: 'Alt+↓' },
] as const;

export type ShortcutName = (typeof shortcuts)[number]['name'];

export function shortcutOf({ key, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent): ShortcutName | undefined {
  const held = [(modifier === '⌘' ? metaKey : ctrlKey) && modifier, altKey && 'Alt', shiftKey && 'Shift'];
  // A browser's autofill sends an event with no key.
  const pressed = { ArrowUp: '↑', ArrowDown: '↓' }[key] ?? (key as string | undefined)?.toUpperCase();
  return shortcuts.find(({ keys }) => keys === [...held.filter(Boolean), pressed].join('+'))?.name;
}
