import { optionsFor } from '../chat/picker-options.ts';
import { pageList } from '../pages.ts';
import { catalog } from '../state/catalog.svelte.ts';
import { chat } from '../state/chat.svelte.ts';
import { theme } from '../state/preferences.svelte.ts';
import { pageHref, route } from '../state/route.svelte.ts';
import { threadActions } from '../state/thread-actions.svelte.ts';

export interface Command {
  label: string;
  detail?: string | undefined;
  run: () => unknown;
}

const mostChats = 6;

/** By group, those whose text has every word of the query. */
export function commandsFor(query: string): [string, Command[]][] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const matching = (commands: Command[]): Command[] =>
    commands.filter(({ label, detail = '' }) =>
      words.every((word) => `${label} ${detail}`.toLowerCase().includes(word)),
    );
  const { thread } = chat;
  const models = route.page === 'chat' && words.length > 0 ? optionsFor(catalog.current, chat.choice, undefined) : [];
  return Object.entries({
    Actions: matching([
      { label: 'New chat', run: () => route.open(undefined) },
      ...(thread?.busy ? [{ label: 'Stop the reply', run: () => chat.stop() }] : []),
      ...(thread ? threadActions.on(thread) : []),
      ...models
        .filter(({ disabled, expands }) => !disabled && !expands)
        .map(({ label, detail, pin, model }) => ({
          label: `Use ${label}`,
          detail,
          run: () => chat.pick({ pin, model }),
        })),
      ...theme.options
        .filter(() => words.length > 0)
        .map((name) => ({ label: `Theme: ${name}`, run: () => (theme.value = name) })),
    ]),
    Pages: matching(
      pageList.map(([page, { label, group }]) => ({
        label,
        detail: group === 'settings' ? 'Settings' : undefined,
        run: () => (location.hash = pageHref(page)),
      })),
    ),
    Chats: matching(chat.threads.map(({ id, title }) => ({ label: title, run: () => route.open(id) }))).slice(
      0,
      mostChats,
    ),
  } satisfies Record<string, Command[]>);
}
