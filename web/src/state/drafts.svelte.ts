import { del, get, set } from 'idb-keyval';
import { SvelteMap } from 'svelte/reactivity';

export interface Draft {
  text: string;
  files: File[];
}

const empty: Draft = { text: '', files: [] };

/** What has been typed or attached and not yet sent, for each thread. It outlasts the tab, and all tabs share it. */
class Drafts {
  private readonly known = new SvelteMap<string, Draft>();
  private readonly otherTabs = new BroadcastChannel('orchestrator.gui.drafts');

  constructor() {
    this.otherTabs.onmessage = ({ data }: MessageEvent<[string, Draft]>): void => void this.known.set(...data);
  }

  of(key: string): Draft {
    return this.known.get(key) ?? empty;
  }

  async load(key: string): Promise<void> {
    const stored = await get<Draft>(key).catch(() => undefined);
    if (stored && !this.known.has(key)) this.known.set(key, stored);
  }

  change(key: string, change: Partial<Draft>): void {
    const draft = { ...this.of(key), ...change };
    this.known.set(key, draft);
    this.otherTabs.postMessage([key, draft]);
    // A browser that refuses storage still keeps it for as long as the tab.
    (draft.text || draft.files.length > 0 ? set(key, draft) : del(key)).catch(() => undefined);
  }

  clear(key: string): void {
    this.change(key, empty);
  }
}

export const drafts = new Drafts();
