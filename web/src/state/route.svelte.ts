const threadHash = /^#\/chat\/([\w-]+)$/;
const runHash = /^#\/runs\/([\w-]+)$/;
const pages = ['runs', 'models', 'approvals', 'audit', 'allowlist', 'clients', 'access', 'updates'] as const;
export type PageName = (typeof pages)[number];

export const newChatHref = '#/';

export function pageHref(page: PageName): string {
  return `#/${page}`;
}

export function threadHref(id: string): string {
  return `#/chat/${id}`;
}

export function runHref(id: string): string {
  return `#/runs/${id}`;
}

/** The open page and thread, as the address has it. */
class Route {
  page = $state<PageName | 'chat'>('chat');
  threadId = $state<string>();
  runId = $state<string>();

  constructor() {
    const read = (): void => {
      this.runId = runHash.exec(location.hash)?.[1];
      this.page = this.runId ? 'runs' : (pages.find((page) => location.hash === pageHref(page)) ?? 'chat');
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
