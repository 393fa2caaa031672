/** A choice that this browser keeps, the same in all its tabs. The first option is the default. */
class Preference<Option extends string> {
  private chosen = $state<string | null>();

  constructor(
    private readonly key: string,
    readonly options: readonly [Option, ...Option[]],
  ) {
    this.chosen = localStorage.getItem(key);
    addEventListener('storage', () => (this.chosen = localStorage.getItem(key)));
  }

  get value(): Option {
    return this.options.find((option) => option === this.chosen) ?? this.options[0];
  }

  set value(option: Option) {
    this.chosen = option;
    localStorage.setItem(this.key, option);
  }

  cycle(): void {
    this.value = this.options[this.options.indexOf(this.value) + 1] ?? this.options[0];
  }
}

export const theme = new Preference('orchestrator.gui.theme', ['system', 'light', 'dark']);
export const liveSpeed = new Preference('orchestrator.gui.liveSpeed', ['off', 'on']);
/** Of a chat that has no message yet. It outlasts a reload, as that chat's draft does. */
export const startsLocal = new Preference('orchestrator.gui.startsLocal', ['off', 'on']);
