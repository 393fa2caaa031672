const storageKey = 'orchestrator.gui.theme';
const themes = ['system', 'light', 'dark'] as const;
type ThemeName = (typeof themes)[number];

class Theme {
  name = $state<ThemeName>('system');

  constructor() {
    this.use(themes.find((name) => name === localStorage.getItem(storageKey)) ?? 'system');
  }

  cycle(): void {
    this.use(themes[themes.indexOf(this.name) + 1] ?? 'system');
    localStorage.setItem(storageKey, this.name);
  }

  private use(name: ThemeName): void {
    this.name = name;
    document.documentElement.dataset.theme = name;
  }
}

export const theme = new Theme();
