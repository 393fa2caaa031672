const threadHash = /^#\/chat\/([\w-]+)$/;
const pages = ['models', 'approvals', 'audit', 'allowlist', 'clients'] as const;
export type PageName = (typeof pages)[number];

export const newChatHref = '#/';

export function pageHref(page: PageName): string {
  return `#/${page}`;
}

export function threadHref(id: string): string {
  return `#/chat/${id}`;
}

/** The open page and thread, as the address has it. */
class Route {
  page = $state<PageName | 'chat'>('chat');
  threadId = $state<string>();

  constructor() {
    const read = (): void => {
      this.page = pages.find((page) => location.hash === pageHref(page)) ?? 'chat';
      this.threadId = threadHash.exec(location.hash)?.[1];
    };
    read();
    addEventListener('hashchange', read);
  }

  open(id: string | undefined): void {
    this.threadId = id;
    location.hash = id ? threadHref(id) : newChatHref;
  }
}

export const route = new Route();
