export interface MenuItem {
  label: string;
  /** Backticks mark code. */
  detail?: string | undefined;
  badge?: { text: string; accent: boolean } | undefined;
  /** Set on those that are one choice among several. */
  checked?: boolean;
  disabled?: boolean | undefined;
  /** It unfolds more items, so the menu stays open. */
  unfolds?: boolean;
  run: () => unknown;
}
