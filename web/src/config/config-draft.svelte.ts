import { type ConfigCheck, type ConfigFile, operations } from '@orchestrator/proto';
import { session } from '../state/session.svelte.ts';

/** The text in the editor. It outlives the page, so a look at another page loses nothing. */
class ConfigDraft {
  text = $state('');
  /** The file that the owner has seen, and that a save may replace. */
  base = $state.raw<ConfigFile>();
  /** What is on disk, while that is not `base`. */
  theirs = $state.raw<ConfigFile>();
  /** The last check, and the text that it is about. */
  checked = $state.raw<ConfigCheck & { text: string }>();
  readonly dirty = $derived(this.base !== undefined && this.text !== this.base.text);
  private saves = 0;

  /** With nothing unsaved, the editor follows the disk. */
  async look(): Promise<void> {
    const { saves } = this;
    const file = await session.client.call(operations.get_config, {});
    if (saves !== this.saves) return;
    if (file.revision === this.base?.revision) this.theirs = undefined;
    else if (this.dirty && file.text !== this.text) this.theirs = file;
    else this.take(file);
  }

  take(file: ConfigFile | undefined): void {
    if (file) [this.base, this.text, this.theirs] = [file, file.text, undefined];
  }

  keepMine(): void {
    [this.base, this.theirs] = [this.theirs ?? this.base, undefined];
  }

  async check(): Promise<ConfigCheck> {
    const { text } = this;
    const check = await session.client.call(operations.check_config, { text });
    if (text === this.text) this.checked = { ...check, text };
    return check;
  }

  async save(agreed: string[]): Promise<void> {
    const { text } = this;
    const saved = await session.client.call(operations.save_config, {
      text,
      revision: this.base?.revision ?? '',
      key_moves: agreed,
    });
    this.saves++;
    [this.base, this.theirs] = [saved, undefined];
    await this.check();
  }
}

export const draft = new ConfigDraft();

addEventListener('beforeunload', (event) => {
  if (draft.dirty) event.preventDefault();
});
